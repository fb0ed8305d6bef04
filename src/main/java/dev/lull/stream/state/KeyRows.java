package dev.lull.stream.state;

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

/** A partition's keys. It keeps their rows, parts, deadlines and window counts consistent. */
public final class KeyRows {

  /** How much of the state one search may read, so that it holds up no commit. */
  private static final int SEARCH_BYTES = 2 << 20;

  private static final Comparator<KeyRow> OLDEST_FIRST = Comparator.comparingLong(key -> key.order);

  private final KeyValueStore<Bytes, byte[]> store;
  private final KeyRowCache cache;
  private final DeadlineIndex deadlines;
  private final RuleVersions versions;
  private final Uptime uptime;
  private long lastOrder;

  /** The keys found, oldest first, and the row at which to go on. That is null after the last. */
  public record Found(List<KeyId> keys, @Nullable Bytes next) {}

  public KeyRows(
      KeyValueStore<Bytes, byte[]> store,
      RuleVersions versions,
      Uptime uptime,
      LongSupplier maxCacheBytes) {
    this.store = store;
    this.cache = new KeyRowCache(store, versions, maxCacheBytes);
    this.deadlines = new DeadlineIndex(store, RowKind.DEADLINES);
    this.versions = versions;
    this.uptime = uptime;
  }

  public KeyRow load(KeyId id) {
    KeyRow key = cache.get(id);
    if (key.version != null && key.downMillis != uptime.downMillis()) {
      key.state = key.state.with(uptime.afterOutages(key.window(), key.downMillis));
    }
    key.downMillis = uptime.downMillis();
    return key;
  }

  /** The open windows of these groups that hold an event of this entity, oldest first. */
  public List<KeyRow> holding(String source, String entity, Integer... groups) {
    return Stream.of(groups)
        .distinct()
        .flatMap(group -> cache.openIn(group).stream())
        .map(this::load)
        .filter(key -> key.version().source.equals(source) && entity.equals(key.held().entityId()))
        .sorted(OLDEST_FIRST)
        .toList();
  }

  /** Finds the open windows that pass a test, among a bounded number of rows. */
  public Found search(Bytes from, Predicate<KeyRow> test) {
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

  public boolean hasWindowsFromBeforeAnEdit(String source) {
    return versions.hasOutdatedWindows(source);
  }

  /** The next due entry. Call it first whenever time has passed, since it also notices outages. */
  public DeadlineIndex.@Nullable Entry nextToWake(Instant now) {
    uptime.runsAt(now);
    return deadlines.poll(now);
  }

  /** Returns the entry's key if its window is due. A postponed window gets a new entry instead. */
  public @Nullable KeyRow wake(DeadlineIndex.Entry entry) {
    KeyRow key = load(entry.key());
    if (key.version == null || entry.deadline().order() < key.scheduledOrder) {
      return null;
    }
    DeadlineIndex.Deadline deadline = key.deadline();
    if (deadline.equals(entry.deadline())) {
      return key;
    }
    deadlines.add(deadline, key.id);
    return null;
  }

  /** Takes a closing window out of the store, and returns its contents with what was stored. */
  public Contents remove(KeyRow key, Window closing) {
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

  /** Stores the state of a key whose window, if it had one, has been {@link #remove removed}. */
  public void putClosed(KeyRow key, KeyState state) {
    key.state = state;
    key.text = "";
    cache.changed(key);
  }

  /** Stores the state of a key whose window was due, and now has a later deadline. */
  public void putPostponed(KeyRow key, KeyState state) {
    key.state = state;
    deadlines.add(key.deadline(), key.id);
    cache.changed(key);
  }

  /** Stores the state of a key whose window has just taken this event. */
  public void putOpen(KeyRow key, KeyState state, Arrival arrival, Instant now) {
    // The order is taken from the clock, so that it still rises after a restart.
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
      deadlines.add(key.deadline(), key.id);
    }
    cache.changed(key);
  }

  /** Shrinks the cache. Call it only between events, when no loaded key is in use. */
  public void trim() {
    cache.trim();
  }

  public void save() {
    cache.save();
    deadlines.save();
    versions.save();
  }

  public void sweep(Instant now) {
    cache.sweep(now);
    versions.sweep();
  }
}
