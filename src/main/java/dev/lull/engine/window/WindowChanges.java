package dev.lull.engine.window;

import static java.util.Objects.requireNonNull;

import dev.lull.engine.history.WindowId;
import dev.lull.rules.coalesce.AffectedKey;
import dev.lull.rules.coalesce.Arrival;
import dev.lull.rules.coalesce.Contents;
import dev.lull.rules.coalesce.Edge;
import dev.lull.rules.coalesce.KeyState;
import dev.lull.rules.coalesce.Window;
import dev.lull.rules.coalesce.WindowKey;
import dev.lull.rules.coalesce.WindowStore;
import dev.lull.rules.event.Event;
import dev.lull.support.database.Columns;
import dev.lull.support.database.StatementBatch;
import dev.lull.support.text.Times;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * The keys that one transaction works on. It loads private copies of them, serves as the rules'
 * store while they change, turns the changes into the plan's statements, and after the commit
 * applies them to the cache.
 */
public final class WindowChanges implements WindowStore {

  private final WriteTransaction transaction;
  private final KeyCache<StoredKey> cache;
  private final WindowReader reader;
  private final WindowWriter writer;
  private final Releases releases;
  private final WatchChanges watches;
  private final Map<UUID, StoredKey> keys = new LinkedHashMap<>();
  private final List<StoredKey> idleAtFirst = new ArrayList<>();
  private final List<UUID> postponed = new ArrayList<>();
  private final Map<Entity, Set<WindowKey>> byEntity = new HashMap<>();
  private Instant earliestNewDeadline = Instant.MAX;
  private UUID lastJoined = new UUID(0, 0);

  public WindowChanges(WriteTransaction transaction) {
    this.transaction = transaction;
    this.cache = transaction.catalog().keys();
    this.reader = new WindowReader(transaction);
    this.writer = new WindowWriter(transaction);
    this.releases = new Releases(transaction);
    this.watches = new WatchChanges(transaction, releases);
  }

  public WatchChanges watches() {
    return watches;
  }

  public Releases releases() {
    return releases;
  }

  /**
   * Loads the keys of these arrivals, the other keys that events affect, and the windows that hold
   * these entities. What cannot be predicted is added to {@code reads}. The caller sends those, and
   * then runs the result.
   */
  public Runnable load(
      StatementBatch reads,
      List<Arrival> arrivals,
      List<AffectedKey> affected,
      Set<Entity> entities) {
    Map<UUID, StoredKey> toRead = new HashMap<>();
    for (Arrival arrival : arrivals) {
      predictOrRead(arrival.windowKey(), arrival.rule().policy().remembers(), toRead);
    }
    affected.forEach(
        other -> predictOrRead(other.key(), other.rule().policy().remembers(), toRead));
    reader.fill(reads, toRead);
    Columns<Entity> wanted = Columns.of(entities).text(Entity::source).text(Entity::id);
    Supplier<List<StoredKey>> holding =
        entities.isEmpty() ? List::of : reader.holding(reads, wanted);
    return () -> {
      cache.score(
          toRead, read -> read.hasSameRowsAs(new StoredKey(read.key)), StoredKey::hasSameRowsAs);
      keys.putAll(toRead);
      keys.values().stream().filter(key -> key.row == null).forEach(idleAtFirst::add);
      if (!entities.isEmpty()) {
        entities.forEach(entity -> byEntity.put(entity, new HashSet<>()));
        holding.get().forEach(this::add);
        writer.checkHolding(
            wanted,
            holding.get().size(),
            holding.get().stream().mapToLong(key -> key.serial).reduce(0, (a, b) -> a ^ b));
      }
    };
  }

  /**
   * Adds a key with an open window, unless it is here already, and returns this transaction's copy.
   */
  public StoredKey add(StoredKey found) {
    StoredKey key = keys.computeIfAbsent(found.key.id(), id -> found.copy());
    if (!key.changed && !Objects.equals(key.row, found.row)) {
      throw new WriteTransaction.NeedsLock();
    }
    index(key);
    return key;
  }

  /** Moves the {@code wake_at} of a row that woke early up to its deadline. */
  public void postpone(Scheduled row) {
    if (row instanceof StoredWatch watched) {
      watches.postpone(watched);
    } else {
      postponed.add(row.id());
    }
  }

  /** The window that the last held event went into. */
  public UUID lastJoined() {
    return lastJoined;
  }

  /** The first deadline that was set or brought forward, or {@link Instant#MAX}. */
  public Instant earliestNewDeadline() {
    return Times.earlier(earliestNewDeadline, watches.earliestNewDeadline());
  }

  @Override
  public KeyState state(WindowKey key) {
    return stored(key).state;
  }

  @Override
  public void joined(Arrival arrival) {
    StoredKey key = stored(arrival.windowKey());
    key.remembers |= arrival.rule().policy().remembers();
    if (key.state.window() == null) {
      key.serial = WindowId.nextSerial(transaction.now(), key.serial);
    }
    lastJoined = key.windowId();
  }

  @Override
  public void put(WindowKey of, KeyState state) {
    StoredKey key = stored(of);
    key.changed |= state.window() != null || !state.equals(key.state);
    Instant before = key.flushAt();
    key.state = state;
    Instant after = key.flushAt();
    if (after != null && (before == null || after.isBefore(before))) {
      earliestNewDeadline = Times.earlier(earliestNewDeadline, after);
    }
    Event held = state.window() == null ? null : state.window().contents().held();
    if (held != null) {
      key.entityId = held.entityId();
      index(key);
    }
  }

  @Override
  public Collection<WindowKey> holding(String source, String entityId) {
    return requireNonNull(byEntity.get(new Entity(source, entityId))).stream()
        .filter(key -> state(key).window() != null && entityId.equals(stored(key).entityId))
        .toList();
  }

  @Override
  public Event held(WindowKey of) {
    StoredKey key = stored(of);
    Event held = key.window().contents().held();
    return held != null
        ? held
        : WindowReader.payloadOf(reader.payloads(List.of(of.id()), List.of()), key.windowId())
            .held();
  }

  @Override
  public void crossed(WindowKey of, Edge edge) {
    StoredKey key = stored(of);
    releases.add(key, edge, edge.closing() ? key.row : null);
    if (edge.closing()) {
      key.row = null;
      key.state = key.state.with(null);
      key.changed = true;
    }
  }

  /** Adds the statements for all that has changed to the transaction's plan. */
  public void addToPlan() {
    // A key that opens a window is checked by its primary key, unless it used what it remembers.
    writer.checkIdle(
        idleAtFirst.stream().filter(key -> key.remembers || key.state.window() == null).toList());
    // An insert waits for another's deletion of its key, so a plan that does both could deadlock.
    boolean inserts =
        keys.values().stream().anyMatch(key -> key.row == null && key.flushAt() != null);
    releases.addToPlan(inserts ? WritePlan.LockMode.EXCLUSIVE : WritePlan.LockMode.SHARED);
    transaction.inParts(keys.values().stream().filter(key -> key.changed).toList(), writer::save);
    writer.postpone(postponed);
    watches.addToPlan();
  }

  /** Caches the keys as they were committed, without their events. */
  public void applyToCache() {
    for (StoredKey key : keys.values()) {
      Window window = key.state.window();
      if (window == null) {
        key.remembered = key.state;
      } else {
        key.state = key.state.with(window.with(Contents.NONE));
        key.row = new StoredKey.Version(key.serial, window.count());
      }
      if (key.isWorthCaching()) {
        cache.put(key.id(), key);
      } else {
        cache.remove(key.id());
      }
    }
    watches.applyToCache();
  }

  private void index(StoredKey key) {
    Set<WindowKey> holders =
        byEntity.isEmpty() || key.entityId == null
            ? null
            : byEntity.get(new Entity(key.key.source(), key.entityId));
    if (holders != null) {
      holders.add(key.key);
    }
  }

  private StoredKey stored(WindowKey key) {
    return requireNonNull(keys.get(key.id()));
  }

  private void predictOrRead(WindowKey key, boolean remembers, Map<UUID, StoredKey> toRead) {
    if (keys.containsKey(key.id()) || toRead.containsKey(key.id())) {
      return;
    }
    StoredKey cached = cache.get(key.id());
    if (transaction.mayPredict() && cache.predictionFor(cached).isTrusted()) {
      keys.put(key.id(), cached == null ? blank(key, remembers) : cached.copy());
    } else {
      toRead.put(key.id(), blank(key, remembers));
    }
  }

  private static StoredKey blank(WindowKey of, boolean remembers) {
    StoredKey key = new StoredKey(of);
    key.remembers = remembers;
    return key;
  }
}
