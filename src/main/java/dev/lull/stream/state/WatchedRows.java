package dev.lull.stream.state;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.watch.Watch;
import dev.lull.rules.watch.WatchKey;
import dev.lull.rules.watch.WatchState;
import dev.lull.support.json.Json;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** A partition's watched keys and their deadlines. A key is written once for each commit. */
public final class WatchedRows {

  /** Changed keys are written early once they take about this much of the heap. */
  private static final int MAX_UNSAVED_BYTES = 1 << 20;

  private static final int KEY_BYTES = 400;

  private final KeyValueStore<Bytes, byte[]> store;
  private final Uptime uptime;
  private final WatchVersions versions;
  private final DeadlineIndex deadlines;
  private final Sweeper removedWatches;
  private final Map<KeyId, WatchedRow> unsaved = new HashMap<>();
  private long unsavedBytes;

  /** A key that is due, with its watch. */
  public record Due(Watch watch, WatchKey key) {}

  private static final class WatchedRow {
    UUID watchId = new UUID(0, 0);
    String key = "";
    @Nullable WatchState state;
    Json data = Json.NULL;

    /** The time of the key's entry in the deadline index. Entries with other times are stale. */
    long scheduledMicros = Long.MAX_VALUE;

    /** The partition's total of outages that the state has been adjusted for. */
    long downMillis;
  }

  public WatchedRows(KeyValueStore<Bytes, byte[]> store, List<Watch> watches, Uptime uptime) {
    this.store = store;
    this.uptime = uptime;
    this.versions = new WatchVersions(store, watches);
    this.deadlines = new DeadlineIndex(store, RowKind.WATCH_DEADLINES);
    this.removedWatches =
        new Sweeper(
            store,
            RowKind.WATCHED,
            row ->
                versions.watch(requireNonNull(new StateDecoder(row).uuidOrNull())) == null
                    ? Instant.MIN
                    : Instant.MAX);
  }

  /** Applies the file's {@code expect} lists to the keys that this partition owns. */
  public void start(Predicate<WatchKey> owns, Instant now) {
    versions.save(
        (watch, added) -> {
          WatchKey key = watch.keyFor(added);
          if (owns.test(key) && state(key) == null) {
            put(key, watch.expectedFrom(now));
          }
        },
        (watch, removed) -> {
          WatchKey key = watch.keyFor(removed);
          WatchState state = owns.test(key) ? state(key) : null;
          // A key that has reported is watched for that reason, and stays.
          if (state != null && state.count() == 0) {
            put(key, null);
          }
        });
  }

  public @Nullable WatchState state(WatchKey key) {
    return load(KeyId.of(key)).state;
  }

  /** The data of the key's last event. */
  public Json data(WatchKey key) {
    return load(KeyId.of(key)).data;
  }

  public void putData(WatchKey key, Json data) {
    load(KeyId.of(key)).data = data;
  }

  public void put(WatchKey key, @Nullable WatchState state) {
    KeyId id = KeyId.of(key);
    WatchedRow row = load(id);
    row.watchId = versions.idOf(key);
    row.key = key.key();
    row.state = state;
    Instant deadline = state == null ? null : state.deadline();
    // A later deadline leaves the entry where it is, so that most events add none.
    if (deadline != null && DeadlineIndex.micros(deadline) < row.scheduledMicros) {
      row.scheduledMicros = DeadlineIndex.micros(deadline);
      deadlines.add(new DeadlineIndex.Deadline(row.scheduledMicros, 0), id);
    }
    if (state == null) {
      row.data = Json.NULL;
    }
    unsavedBytes +=
        2L * (row.data.length() + row.key.length())
            + (state == null ? 0 : 8L * state.recent().size());
  }

  /** The next key that may be due. The caller must {@link #put} its state. */
  public @Nullable Due nextDue(Instant now) {
    for (DeadlineIndex.Entry entry; (entry = deadlines.poll(now)) != null; ) {
      WatchedRow row = load(entry.key());
      Watch watch = versions.watch(row.watchId);
      if (watch != null && row.scheduledMicros == entry.deadline().micros()) {
        row.scheduledMicros = Long.MAX_VALUE;
        return new Due(watch, watch.keyFor(row.key));
      }
      trim();
    }
    return null;
  }

  /** Call it between events. */
  public void trim() {
    if (unsavedBytes > MAX_UNSAVED_BYTES) {
      writeRows();
    }
  }

  public void save() {
    writeRows();
    deadlines.save();
  }

  public void sweep(Instant now) {
    removedWatches.sweep(now);
  }

  private WatchedRow load(KeyId id) {
    WatchedRow row = unsaved.computeIfAbsent(id, this::read);
    if (row.state != null && row.downMillis != uptime.downMillis()) {
      row.state = uptime.afterOutages(row.state, row.downMillis);
    }
    row.downMillis = uptime.downMillis();
    return row;
  }

  private WatchedRow read(KeyId id) {
    WatchedRow row = new WatchedRow();
    byte[] stored = store.get(id.watchedRow());
    unsavedBytes += KEY_BYTES + (stored == null ? 0 : 2L * stored.length);
    if (stored != null) {
      StateDecoder in = new StateDecoder(stored);
      UUID watchId = requireNonNull(in.uuidOrNull());
      if (versions.watch(watchId) != null) {
        row.watchId = watchId;
        row.key = in.text();
        row.state = WatchState.fromBytes(in.bytes());
        row.data = in.json();
        row.scheduledMicros = in.number();
        row.downMillis = in.number();
      }
    }
    return row;
  }

  private void writeRows() {
    unsaved.forEach(
        (id, row) ->
            store.put(id.watchedRow(), row.state == null ? null : toBytes(row, row.state)));
    unsaved.clear();
    unsavedBytes = 0;
  }

  private static byte[] toBytes(WatchedRow row, WatchState state) {
    StateEncoder out = new StateEncoder(160 + row.data.length()).uuid(row.watchId).text(row.key);
    return out.bytes(state.toBytes())
        .json(row.data)
        .number(row.scheduledMicros)
        .number(row.downMillis)
        .toBytes();
  }
}
