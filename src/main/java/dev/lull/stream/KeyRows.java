package dev.lull.stream;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.coalesce.Arrival;
import dev.lull.rules.coalesce.Contents;
import dev.lull.rules.coalesce.KeyState;
import dev.lull.rules.coalesce.Window;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** A partition's keys, with their windows' parts, deadlines and counts kept in step. */
final class KeyRows {

  /** How much of the state one search may read, so that it holds up no commit. */
  private static final int SEARCH_BYTES = 2 << 20;

  private static final Comparator<KeyRow> OLDEST_FIRST = Comparator.comparingLong(key -> key.order);

  private final KeyValueStore<Bytes, byte[]> store;
  private final KeyRowCache cache;
  private final DeadlineIndex deadlines;
  private final RuleVersions versions;
  private final Uptime uptime;
  private long lastOrder;

  /** Oldest first. {@code next} is where to search on, and null after the last row. */
  record Found(List<KeyId> keys, @Nullable Bytes next) {}

  KeyRows(
      KeyValueStore<Bytes, byte[]> store, RuleVersions versions, Uptime uptime, LongSupplier room) {
    this.store = store;
    this.cache = new KeyRowCache(store, versions, room);
    this.deadlines = new DeadlineIndex(store);
    this.versions = versions;
    this.uptime = uptime;
  }

  KeyRow load(KeyId id) {
    KeyRow key = cache.get(id);
    if (key.version != null && key.downMillis != uptime.downMillis()) {
      key.state = key.state.with(uptime.afterOutages(key.window(), key.downMillis));
    }
    key.downMillis = uptime.downMillis();
    return key;
  }

  /** The open windows of these groups that hold an event of this entity, oldest first. */
  List<KeyRow> holding(String source, String entity, Integer... groups) {
    return Stream.of(groups)
        .distinct()
        .flatMap(group -> cache.openIn(group).stream())
        .map(this::load)
        .filter(key -> key.version().source.equals(source) && entity.equals(key.held().entityId()))
        .sorted(OLDEST_FIRST)
        .toList();
  }

  /** The open windows that pass a test, in a stretch of the rows. */
  Found search(Bytes from, Predicate<KeyRow> test) {
    cache.save();
    List<KeyRow> found = new ArrayList<>();
    try (KeyValueIterator<Bytes, byte[]> rows = store.range(from, RowKind.KEY.last())) {
      for (long bytes = 0; bytes < SEARCH_BYTES && rows.hasNext(); ) {
        KeyValue<Bytes, byte[]> row = rows.next();
        KeyRow key = new KeyRow(KeyId.ofRow(row.key), row.value, versions);
        bytes += row.value.length;
        if (key.version != null && test.test(key)) {
          found.add(key);
          bytes += key.window().size();
        }
      }
      return new Found(
          found.stream().sorted(OLDEST_FIRST).map(key -> key.id).toList(),
          rows.hasNext() ? rows.peekNextKey() : null);
    }
  }

  boolean hasWindowsFromBeforeAnEdit(String source) {
    return versions.hasLeftOver(source);
  }

  /** Call it before any other work at this time, since it also notices an outage. */
  DeadlineIndex.@Nullable Entry nextToWake(Instant now) {
    uptime.runsAt(now);
    return deadlines.poll(now);
  }

  /** The entry's key if it is its window's turn to close. One that woke early is put off. */
  @Nullable KeyRow wake(DeadlineIndex.Entry entry) {
    KeyRow key = load(entry.key());
    if (key.version == null || entry.turn().order() < key.scheduledOrder) {
      return null;
    }
    DeadlineIndex.Turn turn = key.turn();
    if (turn.equals(entry.turn())) {
      return key;
    }
    deadlines.add(turn, key.id);
    return null;
  }

  /** Takes a closing window out of the store, and returns its contents with what was stored. */
  Contents remove(KeyRow key, Window closing) {
    if (key.version == null) {
      return closing.contents();
    }
    List<Contents.Part> parts = new ArrayList<>(key.parts);
    for (int index = 0; index < key.parts; index++) {
      parts.add(KeyRow.part(requireNonNull(store.delete(key.id.partRow(index)))));
    }
    key.version.count(-1);
    key.version = null;
    key.parts = 0;
    key.savedSize = 0;
    return closing.contents().after(requireNonNull(closing.contents().held()), parts);
  }

  /** For a key that has no window, or whose window has been {@link #remove removed}. */
  void putClosed(KeyRow key, KeyState state) {
    key.state = state;
    key.text = "";
    cache.changed(key);
  }

  /** For a key whose window has just taken this event. */
  void putOpen(KeyRow key, KeyState state, Arrival arrival, Instant now) {
    // From the clock, so that it still rises after a restart.
    lastOrder = Math.max(lastOrder + 1, DeadlineIndex.micros(now));
    key.order = Math.max(lastOrder, key.order + 1);
    Instant before = key.version == null ? Instant.MAX : key.window().flushAt();
    key.state = state;
    RuleVersions.Version version = versions.of(arrival.rule());
    if (!version.equals(key.version)) {
      if (key.version != null) {
        key.version.count(-1);
      }
      version.count(1);
      key.version = version;
      key.text = arrival.key();
    }
    // A later deadline leaves the entry where it is, so that most events add none.
    if (key.window().flushAt().isBefore(before)) {
      key.scheduledOrder = key.order;
      deadlines.add(key.turn(), key.id);
    }
    cache.changed(key);
  }

  /** Call it between events, when no loaded key is in use. */
  void trim() {
    cache.trim();
  }

  void save() {
    cache.save();
    deadlines.save();
    versions.save();
  }

  void sweep(Instant now) {
    cache.sweep(now);
    versions.sweep();
  }
}
