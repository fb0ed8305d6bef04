package dev.lull.stream;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.coalesce.Arrival;
import dev.lull.rules.coalesce.Rule;
import dev.lull.support.config.Section;
import dev.lull.support.json.Json;
import java.util.UUID;
import org.apache.kafka.common.utils.Utils;

/** Which partition owns what. This is part of the state's format, and can never change. */
record Partitioning(int count) {

  /** Refuses a rule that this way of sharing out windows cannot serve. */
  static void check(Rule rule, Section source) {
    Json flushOn = rule.written().at("flush_on");
    if (!rule.policy().groupsByEntity()
        && (flushOn.isString() || flushOn.elements().findAny().isPresent())) {
      throw source.error(
          "rule \"%s\" has flush_on and a key other than entity_id, so lull stream would have an entity's windows in several partitions; leave out one of the two"
              .formatted(rule.name()));
    }
  }

  /**
   * What a window is placed by. Under the default key that is its entity, so that all windows of an
   * entity, and the events that pass beside them, are in one partition and leave it in order.
   */
  static String groupOf(Arrival arrival) {
    return arrival.rule().policy().key() == null
        ? requireNonNull(arrival.event().entityId())
        : arrival.key();
  }

  /** As Kafka's Java producer places a key, so that records with that key need not move. */
  int of(String group) {
    return ofHash(KeyId.hash(group));
  }

  int ofHash(int group) {
    return Utils.toPositive(group) % count;
  }

  int of(UUID dedupeId) {
    return Math.floorMod(dedupeId.getLeastSignificantBits(), count);
  }
}
