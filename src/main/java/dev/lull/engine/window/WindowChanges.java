package dev.lull.engine.window;

import static java.util.Objects.requireNonNull;

import dev.lull.engine.history.WindowId;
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
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The keys that one turn works on: loads them, is the rules' store, and writes the result back. */
public final class WindowChanges implements WindowStore {

  private static final int SAVE_ROWS = 20_000;

  /** A held event up to this size stays in memory if its window is about to close. */
  private static final int KEPT_CHARS = 16 << 10;

  private final WriteTransaction turn;
  private final KeyCache cache;
  private final WindowReader reader;
  private final WindowWriter writer;
  private final Releases releases;
  private final Map<UUID, StoredKey> keys = new LinkedHashMap<>();
  private final List<StoredKey> idleAtFirst = new ArrayList<>();
  private final List<UUID> postponed = new ArrayList<>();
  private final Map<Entity, Set<WindowKey>> byEntity = new HashMap<>();
  private boolean trustedCache;
  private UUID lastJoined = new UUID(0, 0);

  public WindowChanges(WriteTransaction turn, KeyCache cache) {
    this.turn = turn;
    this.cache = cache;
    this.reader = new WindowReader(turn.catalog());
    this.writer = new WindowWriter(turn);
    this.releases = new Releases(turn);
  }

  public Releases releases() {
    return releases;
  }

  /**
   * Makes sure of the keys that these events need, and of the windows that hold these entities.
   * What cannot be guessed is added to the reads; run the result once those have been sent.
   */
  public Runnable load(
      StatementBatch reads, List<Arrival> arrivals, List<WindowKey> ended, Set<Entity> entities) {
    Map<UUID, StoredKey> toRead = new HashMap<>();
    for (Arrival arrival : arrivals) {
      guessOrRead(arrival.windowKey(), arrival.rule().policy().remembers(), toRead);
    }
    ended.forEach(key -> guessOrRead(key, true, toRead));
    reader.fill(reads, toRead);
    Columns<Entity> wanted = Columns.of(entities).text(Entity::source).text(Entity::id);
    Supplier<List<StoredKey>> holding =
        entities.isEmpty() ? List::of : reader.holding(reads, wanted);
    return () -> {
      judgeGuesses(toRead.values());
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
   * Takes a key with an open window, unless the turn has it already. Returns the one that it has.
   */
  public StoredKey add(StoredKey found) {
    StoredKey key = keys.computeIfAbsent(found.key.id(), id -> found.copy());
    if (!key.changed && !Objects.equals(key.row, found.row)) {
      throw new WriteTransaction.NeedsLock();
    }
    index(key);
    return key;
  }

  /** For a window that woke early. */
  public void postpone(StoredKey key) {
    postponed.add(key.key.id());
  }

  /** The window that the last held event went into. */
  public UUID lastJoined() {
    return lastJoined;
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
      key.serial = WindowId.nextSerial(turn.now(), key.serial);
    }
    lastJoined = key.windowId();
  }

  @Override
  public void put(WindowKey of, KeyState state) {
    StoredKey key = stored(of);
    key.changed |= state.window() != null || !state.equals(key.state);
    key.state = state;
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
        : WindowReader.payloadOf(
                WindowReader.payloads(turn, List.of(of.id()), List.of()), key.windowId())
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

  /** Adds all the writes to the turn. */
  public void save() {
    writer.checkIdle(
        idleAtFirst.stream().filter(key -> key.remembers || key.state.window() == null).toList());
    releases.save();
    List<StoredKey> changed = keys.values().stream().filter(key -> key.changed).toList();
    for (int start = 0; start < changed.size(); start += SAVE_ROWS) {
      if (start > 0) {
        turn.flush();
      }
      writer.save(changed.subList(start, Math.min(changed.size(), start + SAVE_ROWS)));
    }
    writer.postpone(postponed);
  }

  /** Once the turn has committed. Windows that close by {@code soon} keep their held events. */
  public void committed(Instant soon, Consumer<StoredKey> changed) {
    for (StoredKey key : keys.values()) {
      Window window = key.state.window();
      if (window == null) {
        key.remembered = key.state;
      } else if (key.changed) {
        Event held = window.contents().held();
        boolean keeps =
            held != null && !window.flushAt().isAfter(soon) && held.size() <= KEPT_CHARS;
        key.state =
            key.state.with(
                window.with(
                    keeps ? Contents.NONE.after(requireNonNull(held), List.of()) : Contents.NONE));
        key.row = new StoredKey.Version(key.serial, window.count());
      }
      if (key.changed) {
        changed.accept(key);
      }
      key.changed = false;
    }
    cache.keep(keys.values());
  }

  /** For a turn that did not commit, or may not have. */
  public void abandon() {
    cache.forget(keys.keySet());
    if (trustedCache) {
      cache.current.wouldHaveBeen(false);
    }
  }

  private void judgeGuesses(Collection<StoredKey> read) {
    Map<Guess, Boolean> right = new HashMap<>();
    for (StoredKey key : read) {
      StoredKey cached = cache.get(key.key.id());
      right.merge(
          cached == null ? cache.absent : cache.current,
          key.hasSameRowsAs(cached == null ? new StoredKey(key.key) : cached),
          Boolean::logicalAnd);
    }
    right.forEach(Guess::wouldHaveBeen);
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

  private void guessOrRead(WindowKey key, boolean remembers, Map<UUID, StoredKey> toRead) {
    StoredKey cached = cache.get(key.id());
    boolean guesses = turn.mayGuess() && (cached == null ? cache.absent : cache.current).isGood();
    trustedCache |= guesses && cached != null;
    (guesses ? keys : toRead)
        .computeIfAbsent(
            key.id(), id -> guesses && cached != null ? cached.copy() : blank(key, remembers));
  }

  private static StoredKey blank(WindowKey of, boolean remembers) {
    StoredKey key = new StoredKey(of);
    key.remembers = remembers;
    return key;
  }
}
