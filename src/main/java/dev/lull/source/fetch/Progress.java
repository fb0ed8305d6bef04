package dev.lull.source.fetch;

import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.source.Draft;
import dev.lull.support.json.Json;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a source has fetched so far: a cursor, snapshots of the things that it watches, and events.
 * Changes are noted in memory and commit together. Reads see what has been noted.
 */
public interface Progress {

  /** The same on every node and after every restart or reset, and unlike any other source's. */
  UUID id();

  Instant now();

  /**
   * Names the address or account that the cursor and snapshots are about; call it before reading
   * them. If they were about another, they are deleted at once, with a warning. Only a digest of
   * the text is stored.
   */
  void belongsTo(String origin);

  /** {@link Json#NULL} on a first run. Keep it small, and free of event data. */
  Json cursor();

  void moveCursor(Json cursor);

  /** The snapshots that exist under these keys, in one query. */
  Map<String, Json> snapshots(Collection<String> keys);

  default Optional<Json> snapshot(String key) {
    return Optional.ofNullable(snapshots(List.of(key)).get(key));
  }

  /**
   * The first {@code limit} snapshots whose keys start with {@code prefix} and follow {@code
   * after}, which is empty to begin with. Fewer than that means that there are no more.
   */
  SortedMap<String, Json> scan(String prefix, String after, int limit);

  /**
   * Stores a snapshot. It must hold nothing that {@link #mayKeep} forbids.
   *
   * @param key at most 1,000 characters
   * @param entity the entity whose erasure removes it; null only if it holds nobody's data
   */
  void remember(String key, @Nullable String entity, Json snapshot);

  void forget(String key);

  /**
   * Whether {@code redact} leaves whole what events carry at a path such as {@code data.owners}. If
   * not, a snapshot may hold at most a digest of it.
   */
  boolean mayKeep(String path);

  /** Notes an event, which {@code drop_when}, {@code redact} and dedupe by its id apply to. */
  void emit(Event event);

  /** The same, for what {@code map} made. One that is no event is rejected, and blocks nothing. */
  default void emit(Draft draft) {
    emit(check(draft));
  }

  /** What {@link #emit(Draft)} would note, for a source that must know whether it is rejected. */
  Incoming check(Draft draft);

  /** The same, for an event whose dedupe id is settled already. */
  void emit(Incoming incoming);

  /** The memory for what this step reads, which is given back when the step ends. */
  Room room();

  /** Whether enough has been noted for one commit. A step should take no more in once it has. */
  boolean isFull();

  /**
   * Shows something that does not stop the source, such as an item that always fails or a gap that
   * cannot be filled. It replaces the warning about the same subject, and lasts a week.
   *
   * @param subject the entity, if it is about one, so that erasing that removes it
   */
  void warn(String subject, String what, String advice);

  void withdrawWarning(String subject);

  /**
   * Returns once all that was noted is on disk, which is when messages may be acknowledged. The end
   * of a step does this too. Let its exceptions pass: after one, the commit is in doubt.
   */
  void commit();
}
