package dev.lull.stream.state;

import dev.lull.rules.coalesce.Contents;
import dev.lull.rules.coalesce.KeyState;
import dev.lull.rules.coalesce.Window;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * Reads and writes the rows of a partition's keys, and keeps the recent ones as objects. An event
 * that joins a window only changes the object, which is written once for each commit.
 */
final class KeyRowCache {

  private final KeyValueStore<Bytes, byte[]> store;
  private final RuleVersions versions;
  private final LongSupplier maxBytes;
  private final Sweeper forgetting;
  private final Map<KeyId, KeyRow> keys = new LinkedHashMap<>();

  /** The changed keys by group, so that one group can be written before its rows are scanned. */
  private final Map<Integer, List<KeyRow>> unsaved = new HashMap<>();

  private long bytes;

  /** {@code maxBytes} gives how many bytes of the heap it may fill. */
  KeyRowCache(KeyValueStore<Bytes, byte[]> store, RuleVersions versions, LongSupplier maxBytes) {
    this.store = store;
    this.versions = versions;
    this.maxBytes = maxBytes;
    this.forgetting = new Sweeper(store, RowKind.KEY, KeyRow::expiry);
  }

  /** Returns the same object for the same key, until the next {@link #trim}. */
  KeyRow get(KeyId id) {
    KeyRow key = keys.get(id);
    if (key == null) {
      byte[] row = store.get(id.row());
      key = row == null ? new KeyRow(id) : new KeyRow(id, row, versions);
      keys.put(id, key);
      bytes += key.updateWeight();
    }
    return key;
  }

  /** The keys of a group that have an open window. */
  List<KeyId> openIn(int group) {
    unsaved.getOrDefault(group, List.of()).forEach(this::write);
    unsaved.remove(group);
    List<KeyId> open = new ArrayList<>();
    byte[] prefix = RowKind.KEY.key(Integer.BYTES).putInt(group).array();
    try (KeyValueIterator<Bytes, byte[]> rows =
        store.prefixScan(prefix, new ByteArraySerializer())) {
      rows.forEachRemaining(
          row -> {
            if (KeyRow.isOpen(row.value)) {
              open.add(KeyId.ofRow(row.key));
            }
          });
    }
    return open;
  }

  void changed(KeyRow key) {
    bytes += key.updateWeight();
    if (!key.unsaved) {
      key.unsaved = true;
      unsaved.computeIfAbsent(key.id.group(), first -> new ArrayList<>(1)).add(key);
    }
  }

  void save() {
    unsaved.values().forEach(group -> group.forEach(this::write));
    unsaved.clear();
  }

  /** Evicts the keys that were loaded first, until the cache is within its limit. */
  void trim() {
    if (bytes <= maxBytes.getAsLong()) {
      return;
    }
    Iterator<KeyRow> oldest = keys.values().iterator();
    while (oldest.hasNext() && bytes > maxBytes.getAsLong()) {
      KeyRow key = oldest.next();
      if (key.unsaved) {
        unsaved.remove(key.id.group()).forEach(this::write);
      }
      bytes -= key.weight;
      oldest.remove();
    }
  }

  void sweep(Instant now) {
    forgetting.sweep(now);
  }

  private void write(KeyRow key) {
    Window window = key.state.window();
    if (window == null && key.state.forgetAt() != null) {
      forgetting.noteWritten(key.state.forgetAt());
    } else if (window != null && window.policy().keepsParts()) {
      for (Contents.Part part : window.contents().parts()) {
        store.put(key.id.partRow(key.parts++), KeyRow.toBytes(part));
      }
      key.state = key.state.with(window.with(Contents.NONE.after(key.held(), List.of())));
      key.savedSize = window.size();
      bytes += key.updateWeight();
    }
    store.put(key.id.row(), key.state.equals(KeyState.NEW) ? null : key.toBytes());
    key.unsaved = false;
  }
}
