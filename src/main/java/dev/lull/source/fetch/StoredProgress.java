package dev.lull.source.fetch;

import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.source.Draft;
import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One session's progress: what is stored, with what it has noted laid over that. */
final class StoredProgress implements Progress {

  private static final int FULL_EVENTS = 5000;
  private static final int FULL_SIZE = 4 << 20;
  private static final int MAX_TEXT = 1000;

  private final FetchingSource source;
  private final SessionStore store;
  private final Room room;
  private Instant quietUntil = Instant.EPOCH;
  private @Nullable UUID origin;
  private Json cursor;
  private Changes changes = new Changes();

  StoredProgress(SessionStore store, Room room) {
    this.store = store;
    this.room = room;
    this.source = store.source;
    this.origin = store.claim.origin();
    this.cursor = store.claim.cursor();
  }

  @Override
  public UUID id() {
    return store.claim.publicId();
  }

  @Override
  public Instant now() {
    return Instant.now();
  }

  @Override
  public void belongsTo(String text) {
    UUID present = Text.fingerprint(text);
    if (present.equals(origin)) {
      return;
    }
    store.setOrigin(present, origin != null);
    if (origin != null) {
      cursor = Json.NULL;
      changes = new Changes();
      warn(
          "origin",
          "the source's address or account has changed, so it has started as on its first run",
          "what it had not yet fetched from the former one is not released");
      commit();
    }
    origin = present;
  }

  @Override
  public Json cursor() {
    return cursor;
  }

  @Override
  public void moveCursor(Json next) {
    if (!next.equals(cursor)) {
      cursor = next.detached();
      changes.cursor = cursor;
    }
  }

  @Override
  public Map<String, Json> snapshots(Collection<String> keys) {
    Map<String, Json> found = new HashMap<>();
    List<String> unnoted =
        keys.stream().filter(key -> !changes.snapshots.containsKey(key)).toList();
    if (!unnoted.isEmpty()) {
      found.putAll(store.snapshots(unnoted));
    }
    keys.stream().map(changes.snapshots::get).forEach(noted -> layOver(found, noted));
    return found;
  }

  @Override
  public SortedMap<String, Json> scan(String prefix, String after, int limit) {
    List<Changes.Snapshot> noted =
        changes.snapshots.tailMap(after, false).values().stream()
            .filter(snapshot -> snapshot.key().startsWith(prefix))
            .toList();
    // Enough that the page is still full without those that are to be deleted.
    int forgotten = (int) noted.stream().filter(snapshot -> snapshot.value() == null).count();
    TreeMap<String, Json> page = new TreeMap<>(store.scan(prefix, after, limit + forgotten));
    noted.forEach(snapshot -> layOver(page, snapshot));
    while (page.size() > limit) {
      page.pollLastEntry();
    }
    return page;
  }

  @Override
  public void remember(String key, @Nullable String entity, Json snapshot) {
    changes.add(new Changes.Snapshot(key, entity, snapshot.detached()));
  }

  @Override
  public void forget(String key) {
    changes.add(new Changes.Snapshot(key, null, null));
  }

  @Override
  public boolean mayKeep(String path) {
    return !source.screen().redacts(path);
  }

  @Override
  public void emit(Event event) {
    emit(new Incoming(event, Draft.dedupeId(source.name(), "", event.id())));
  }

  @Override
  public Incoming check(Draft draft) {
    return Drafts.toIncoming(draft, source.name(), source.screen());
  }

  @Override
  public void emit(Incoming incoming) {
    changes.add(source.screen().apply(incoming));
    // A mistake in "map" may reject every item, while the source looks sound.
    if (incoming.rejection() != null && now().isAfter(quietUntil)) {
      quietUntil = now().plus(Duration.ofHours(1));
      warn("rejected", "it found something that is no event", "\"lull rejected\" says why");
    }
  }

  @Override
  public Room room() {
    return room;
  }

  @Override
  public boolean isFull() {
    return changes.events.size() >= FULL_EVENTS || changes.size >= FULL_SIZE;
  }

  @Override
  public void warn(String subject, String what, String advice) {
    changes.warnings.put(
        subject,
        new Changes.Warning(subject, Text.brief(what, MAX_TEXT), Text.brief(advice, MAX_TEXT)));
  }

  @Override
  public void withdrawWarning(String subject) {
    changes.warnings.put(subject, new Changes.Warning(subject, "", ""));
  }

  @Override
  public void commit() {
    if (!changes.isEmpty()) {
      // The text is in the heap already, and a commit makes a copy of it to send.
      try (MemoryBudget.Share memory = MemoryBudget.process().share()) {
        memory.force(2 * changes.size);
        store.commit(changes);
      }
      changes = new Changes();
    }
  }

  void commit(FetchResult outcome) {
    changes.outcome = outcome;
    commit();
  }

  /** Stores how a step failed, and nothing else that it noted. */
  void fail(FetchResult outcome) {
    changes = new Changes();
    commit(outcome);
  }

  private static void layOver(Map<String, Json> stored, Changes.@Nullable Snapshot noted) {
    if (noted != null) {
      stored.compute(noted.key(), (key, before) -> noted.value());
    }
  }
}
