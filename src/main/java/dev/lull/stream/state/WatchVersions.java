package dev.lull.stream.state;

import dev.lull.rules.watch.Watch;
import dev.lull.rules.watch.WatchKey;
import dev.lull.support.json.Json;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * Gives each watch a random id for as long as it stays in the file. A watched key names its watch
 * by that id, so removing a watch drops its keys at once, even if the same name comes back.
 */
final class WatchVersions {

  private final KeyValueStore<Bytes, byte[]> store;
  private final Map<UUID, Watch> byId = new LinkedHashMap<>();
  private final Map<List<String>, UUID> ids = new HashMap<>();
  private final Map<UUID, Set<String>> expectedBefore = new HashMap<>();

  WatchVersions(KeyValueStore<Bytes, byte[]> store, List<Watch> watches) {
    this.store = store;
    Set<List<String>> names =
        watches.stream().map(WatchVersions::nameOf).collect(Collectors.toSet());
    try (KeyValueIterator<Bytes, byte[]> rows =
        store.range(RowKind.WATCH.first(), RowKind.WATCH.last())) {
      rows.forEachRemaining(
          row -> {
            StateDecoder in = new StateDecoder(row.value);
            List<String> name = List.of(in.text(), in.text());
            UUID id = in.uuidOrNull();
            if (id != null && names.contains(name)) {
              ids.put(name, id);
              expectedBefore.put(
                  id, in.json().elements().map(Json::asText).collect(Collectors.toSet()));
            } else {
              store.put(row.key, null);
            }
          });
    }
    watches.forEach(
        watch -> byId.put(ids.computeIfAbsent(nameOf(watch), name -> UUID.randomUUID()), watch));
  }

  /** Null for a watch that has been removed. */
  @Nullable Watch watch(UUID id) {
    return byId.get(id);
  }

  UUID idOf(WatchKey key) {
    return Objects.requireNonNull(ids.get(List.of(key.source(), key.watch())));
  }

  /** Stores the watches, and reports each key that has joined or left an {@code expect} list. */
  void save(BiConsumer<Watch, String> added, BiConsumer<Watch, String> removed) {
    byId.forEach(
        (id, watch) -> {
          Set<String> before = expectedBefore.getOrDefault(id, Set.of());
          watch.expect().stream()
              .filter(key -> !before.contains(key))
              .forEach(key -> added.accept(watch, key));
          before.stream()
              .filter(key -> !watch.expect().contains(key))
              .forEach(key -> removed.accept(watch, key));
          StateEncoder row = new StateEncoder(128).text(watch.source()).text(watch.name()).uuid(id);
          store.put(
              RowKind.WATCH.of(id.getMostSignificantBits(), id.getLeastSignificantBits()),
              row.json(Json.of(List.copyOf(watch.expect()))).toBytes());
        });
  }

  private static List<String> nameOf(Watch watch) {
    return List.of(watch.source(), watch.name());
  }
}
