package dev.lull.source.fetch;

import dev.lull.engine.ingest.Checkpoint;
import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.source.Draft;
import dev.lull.support.concurrent.MemoryReservation;
import dev.lull.support.database.DatabaseChange;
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

/** One session's progress: the stored state, overlaid with what the session has staged. */
final class StoredProgress implements Progress {

  private static final int FULL_EVENTS = 5000;
  private static final int FULL_SIZE = 4 << 20;
  private static final int MAX_TEXT = 1000;

  private final FetchingSource source;
  private final SessionStore store;
  private final StepMemory memory;
  private Instant nextRejectionWarning = Instant.EPOCH;
  private @Nullable UUID origin;
  private @Nullable SlotStatus reportedSlot;
  private Json cursor;
  private StagedChanges changes = new StagedChanges();

  StoredProgress(SessionStore store, StepMemory memory) {
    this.store = store;
    this.memory = memory;
    this.source = store.source;
    this.origin = store.row.origin();
    this.cursor = store.row.cursor();
  }

  @Override
  public UUID id() {
    return store.row.publicId();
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
      changes = new StagedChanges();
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
  public Instant databaseChangedAt() {
    return ownRecords().database().snapshot(DatabaseChange::lastNoticedAt);
  }

  @Override
  public Map<String, Json> snapshots(Collection<String> keys) {
    Map<String, Json> found = new HashMap<>();
    List<String> unstaged =
        keys.stream().filter(key -> !changes.snapshots.containsKey(key)).toList();
    if (!unstaged.isEmpty()) {
      found.putAll(store.snapshots(unstaged));
    }
    keys.stream().map(changes.snapshots::get).forEach(staged -> overlay(found, staged));
    return found;
  }

  @Override
  public SortedMap<String, Json> scan(String prefix, String after, int limit) {
    List<StagedChanges.SnapshotChange> staged =
        changes.snapshots.tailMap(after, false).values().stream()
            .filter(snapshot -> snapshot.key().startsWith(prefix))
            .toList();
    // Read extra rows, so that the page is still full after the staged deletions.
    int forgotten = (int) staged.stream().filter(snapshot -> snapshot.value() == null).count();
    TreeMap<String, Json> page = new TreeMap<>(store.scan(prefix, after, limit + forgotten));
    staged.forEach(snapshot -> overlay(page, snapshot));
    while (page.size() > limit) {
      page.pollLastEntry();
    }
    return page;
  }

  @Override
  public void remember(String key, @Nullable String entity, Json snapshot) {
    changes.add(new StagedChanges.SnapshotChange(key, entity, snapshot.detached()));
  }

  @Override
  public void forget(String key) {
    changes.add(new StagedChanges.SnapshotChange(key, null, null));
  }

  @Override
  public boolean mayKeep(String path) {
    return !source.dropAndRedact().redacts(path);
  }

  @Override
  public void emit(Event event) {
    emit(new Incoming(event, Draft.dedupeId(source.name(), "", event.id())));
  }

  @Override
  public Incoming check(Draft draft) {
    return Drafts.toIncoming(draft, source.name(), source.dropAndRedact());
  }

  @Override
  public void emit(Incoming incoming) {
    changes.add(source.dropAndRedact().apply(incoming));
    // A mistake in "map" may reject every item, while the source looks healthy.
    if (incoming.rejection() != null && now().isAfter(nextRejectionWarning)) {
      nextRejectionWarning = now().plus(Duration.ofHours(1));
      warn("rejected", "it found something that is no event", "\"lull rejected\" says why");
    }
  }

  @Override
  public MemoryReservation reserveMemory(long size, long events) {
    return memory.reserve(size, events);
  }

  @Override
  public <T> Inbox<T> newInbox() {
    return memory.newInbox();
  }

  @Override
  public boolean isFull() {
    return changes.events.size() >= FULL_EVENTS || changes.size >= FULL_SIZE;
  }

  @Override
  public void warn(String subject, String what, String advice) {
    changes.warnings.put(
        subject,
        new StagedChanges.WarningChange(
            subject, Text.brief(what, MAX_TEXT), Text.brief(advice, MAX_TEXT)));
  }

  @Override
  public void withdrawWarning(String subject) {
    changes.warnings.put(subject, new StagedChanges.WarningChange(subject, "", ""));
  }

  @Override
  public void reportSlot(SlotStatus slot) {
    if (!slot.equals(reportedSlot)) {
      reportedSlot = slot;
      changes.slot = slot;
    }
  }

  @Override
  public void commit() {
    if (!changes.isEmpty()) {
      store.commit(changes);
      changes = new StagedChanges();
    }
  }

  @Override
  public void commitWith(Checkpoint statements) {
    changes.statements.add(statements);
  }

  @Override
  public OwnRecords ownRecords() {
    return store.ownRecords();
  }

  void commit(FetchResult result) {
    changes.result = result;
    commit();
  }

  /** Stores how a step failed, and discards what it staged. */
  void fail(FetchResult result) {
    changes = new StagedChanges();
    commit(result);
  }

  private static void overlay(
      Map<String, Json> stored, StagedChanges.@Nullable SnapshotChange staged) {
    if (staged != null) {
      stored.compute(staged.key(), (key, before) -> staged.value());
    }
  }
}
