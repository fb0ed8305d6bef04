package dev.lull.source.fetch;

import dev.lull.engine.ingest.Checkpoint;
import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.source.Draft;
import dev.lull.support.concurrent.MemoryReservation;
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
 * Changes are staged in memory and then commit together. Reads see what is staged.
 */
public interface Progress {

  /** A unique id of the source, which is the same on every node and survives a restart or reset. */
  UUID id();

  Instant now();

  /**
   * Names the address or account that the cursor and snapshots are about; call it before reading
   * them. If they were about another, they are deleted at once, with a warning. Only a digest of
   * the text is stored.
   */
  void belongsTo(String origin);

  /** How far the source has read, or {@link Json#NULL} at first. Keep event data out of it. */
  Json cursor();

  void moveCursor(Json cursor);

  /**
   * When a failover or a restore of Lull's own database was last noticed, or the epoch if never.
   * Either may have put an earlier cursor back.
   */
  Instant databaseChangedAt();

  /** The snapshots that exist under these keys, in one query. */
  Map<String, Json> snapshots(Collection<String> keys);

  default Optional<Json> snapshot(String key) {
    return Optional.ofNullable(snapshots(List.of(key)).get(key));
  }

  /**
   * Returns up to {@code limit} snapshots whose keys start with {@code prefix} and sort after
   * {@code after}. {@link Sweep} goes through all of them.
   */
  SortedMap<String, Json> scan(String prefix, String after, int limit);

  /**
   * Stages a snapshot. It must hold nothing that {@link #mayKeep} forbids.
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

  /** Stages an event. {@code drop_when}, {@code redact} and dedupe by its id apply to it. */
  void emit(Event event);

  /**
   * Stages what {@code map} made. An invalid draft becomes a rejected event, and blocks nothing.
   */
  default void emit(Draft draft) {
    emit(check(draft));
  }

  /** What {@link #emit(Draft)} would stage, for a source that must know whether it is rejected. */
  Incoming check(Draft draft);

  /** Stages an event that has been checked, and has its dedupe id. */
  void emit(Incoming incoming);

  /**
   * Waits for the memory to load this many bytes of events. The reservation replaces any earlier
   * one of this step, and is given back when the step ends.
   */
  MemoryReservation reserveMemory(long size, long events);

  /** A queue for messages that arrive on another thread. The session must close it. */
  <T> Inbox<T> newInbox();

  /** Whether enough is staged for one commit. A step should then commit or return. */
  boolean isFull();

  /**
   * Shows something that does not stop the source, such as an item that always fails or a gap that
   * cannot be filled. It replaces the warning about the same subject, and lasts a week.
   *
   * @param subject the entity, if it is about one, so that erasing that removes it
   */
  void warn(String subject, String what, String advice);

  void withdrawWarning(String subject);

  /** Stages the status of the source's replication slot, for status and metrics. */
  void reportSlot(SlotStatus slot);

  /**
   * Returns once all that was staged is on disk, which is when messages may be acknowledged. The
   * end of a step does this too. Do not catch its exceptions: after one, nobody knows whether the
   * commit happened.
   */
  void commit();

  /** Stages statements of the source's own, which commit together with all the rest. */
  void commitWith(Checkpoint statements);

  OwnRecords ownRecords();
}
