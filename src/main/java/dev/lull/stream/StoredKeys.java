package dev.lull.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lull.coalesce.Arrival;
import dev.lull.coalesce.Contents;
import dev.lull.coalesce.KeyState;
import dev.lull.coalesce.Window;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * A partition's keys in RocksDB. A row's key is a hash of its {@link Partitioning#groupOf group}
 * and then the key's id, so an entity's windows lie together and need no index.
 */
final class StoredKeys {

  private final KeyValueStore<Bytes, byte[]> store;
  private final Deadlines deadlines;
  private final RuleVersions versions;
  private final Uptime uptime;
  private final Sweeper forgetting;
  private long lastOrder;

  StoredKeys(
      KeyValueStore<Bytes, byte[]> store,
      Deadlines deadlines,
      RuleVersions versions,
      Uptime uptime) {
    this.store = store;
    this.deadlines = deadlines;
    this.uptime = uptime;
    this.versions = versions;
    this.forgetting = new Sweeper(store, Row.KEY, StoredKey::expiry);
  }

  StoredKey load(Arrival arrival) {
    return load(
        Bytes.wrap(
            Row.KEY
                .key(Integer.BYTES + 2 * Long.BYTES)
                .putInt(hash(Partitioning.groupOf(arrival)))
                .putLong(arrival.keyId().getMostSignificantBits())
                .putLong(arrival.keyId().getLeastSignificantBits())
                .array()));
  }

  /** The open windows of these groups that hold an event of this entity, oldest first. */
  List<StoredKey> holding(String source, String entity, Set<String> groups) {
    List<StoredKey> open = new ArrayList<>();
    for (int hash : groups.stream().mapToInt(StoredKeys::hash).distinct().toArray()) {
      byte[] prefix = Row.KEY.key(Integer.BYTES).putInt(hash).array();
      try (KeyValueIterator<Bytes, byte[]> rows =
          store.prefixScan(prefix, new ByteArraySerializer())) {
        rows.forEachRemaining(row -> open.add(read(row.key, row.value)));
      }
    }
    open.removeIf(
        key ->
            key.version == null
                || !key.version.source.equals(source)
                || !entity.equals(key.held().entityId()));
    open.sort(Comparator.comparingLong(key -> key.order));
    return open;
  }

  boolean hasWindowsFromBeforeAnEdit(String source) {
    return versions.hasLeftOver(source);
  }

  /** Call it before any other work at this time, since it also notices an outage. */
  boolean mayHaveDue(Instant now) {
    uptime.runsAt(now);
    return deadlines.mayHaveDue(now);
  }

  /** The first windows that are due, in order. Those that woke early are put off. */
  List<StoredKey> due(Instant now, int limit) {
    Deadlines.Due waking = deadlines.due(now, limit);
    List<StoredKey> due = new ArrayList<>();
    for (Deadlines.Entry entry : waking.entries()) {
      StoredKey key = load(entry.key());
      long deadline = Deadlines.millis(key.window().flushAt());
      if (deadline <= waking.completeUntil()) {
        due.add(key);
      } else {
        wake(key, deadline);
        write(key);
      }
    }
    due.sort(
        Comparator.<StoredKey, Instant>comparing(key -> key.window().flushAt())
            .thenComparingLong(key -> key.order));
    return due;
  }

  /** Takes a closing window out of the store, and returns its contents with what was stored. */
  Contents remove(StoredKey key, Window closing) {
    if (key.version == null) {
      return closing.contents();
    }
    List<Contents.Part> parts = new ArrayList<>(key.parts);
    for (int index = 0; index < key.parts; index++) {
      Decoder in = new Decoder(requireNonNull(store.delete(partId(key, index))));
      parts.add(new Contents.Part(in.json(), in.jsonOrNull(), in.instant(), in.textOrNull()));
    }
    versions.count(key.version, -1);
    deadlines.remove(key.wakeAt, key.id);
    key.version = null;
    key.wakeAt = StoredKey.NEVER;
    key.parts = 0;
    return closing.contents().after(requireNonNull(closing.contents().held()), parts);
  }

  /** Saves a key that has no window, or whose window has been {@link #remove removed}. */
  void saveClosed(StoredKey key, KeyState state) {
    key.state = state;
    if (state.forgetAt() != null) {
      forgetting.noteWritten(state.forgetAt());
    }
    write(key);
  }

  /** Saves a key whose window has just taken this event. */
  void saveOpen(StoredKey key, KeyState state, Arrival arrival, Instant now) {
    Window window = requireNonNull(state.window());
    // From the clock, so that it still rises after a restart.
    lastOrder = Math.max(lastOrder + 1, now.toEpochMilli() * 1000);
    key.order = lastOrder;
    key.text = arrival.key();
    RuleVersions.Version version = versions.of(arrival.rule());
    if (!version.equals(key.version)) {
      if (key.version != null) {
        versions.count(key.version, -1);
      }
      versions.count(version, 1);
      key.version = version;
    }
    for (Contents.Part part : window.contents().parts()) {
      store.put(
          partId(key, key.parts++),
          new Encoder(256 + part.data().length())
              .json(part.data())
              .json(part.item())
              .instant(part.seenAt())
              .text(part.uniqueValue())
              .toBytes());
    }
    // A later deadline leaves the entry where it is, so that most events write only the row.
    long deadline = Deadlines.millis(window.flushAt());
    if (key.wakeAt == StoredKey.NEVER || deadline < key.wakeAt) {
      wake(key, deadline);
    }
    key.state = state;
    write(key);
  }

  void sweep(Instant now) {
    forgetting.sweep(now);
    versions.sweep();
  }

  private StoredKey load(Bytes id) {
    byte[] row = store.get(id);
    return row == null ? new StoredKey(id) : read(id, row);
  }

  private StoredKey read(Bytes id, byte[] row) {
    StoredKey key = new StoredKey(id, row, versions);
    if (key.version != null && key.downMillis != uptime.downMillis()) {
      Duration outage = Duration.ofMillis(uptime.downMillis() - key.downMillis);
      key.state = key.state.with(key.window().afterOutage(outage));
    }
    return key;
  }

  private void write(StoredKey key) {
    key.downMillis = uptime.downMillis();
    store.put(key.id, key.state.equals(KeyState.NEW) ? null : key.toBytes());
  }

  private void wake(StoredKey key, long at) {
    if (key.wakeAt != StoredKey.NEVER) {
      deadlines.remove(key.wakeAt, key.id);
    }
    deadlines.add(at, key.id);
    key.wakeAt = at;
  }

  private static Bytes partId(StoredKey key, int index) {
    byte[] id = key.id.get();
    return Bytes.wrap(Row.PART.key(id.length + Integer.BYTES).put(id).putInt(index).array());
  }

  private static int hash(String group) {
    return Utils.murmur2(group.getBytes(UTF_8));
  }
}
