package dev.lull.engine.retention;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What erasing an entity did.
 *
 * @param removed how many of each kind of thing, leaving out those of which there were none
 * @param others what other entities lose with it, as sentences
 * @param notes what it cannot reach
 */
public record Erasure(Map<String, Long> removed, List<String> others, List<String> notes) {

  static final Erasure NOTHING = new Erasure(Map.of(), List.of(), List.of());

  Erasure plus(Erasure more) {
    Map<String, Long> sum = new LinkedHashMap<>(removed);
    more.removed.forEach((what, count) -> sum.merge(what, count, Long::sum));
    return new Erasure(
        sum, Stream.concat(others.stream(), more.others.stream()).toList(), more.notes);
  }

  Erasure with(String loss) {
    return plus(new Erasure(Map.of(), List.of(loss), notes));
  }
}
