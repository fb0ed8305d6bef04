package dev.lull.stream.partition;

import dev.lull.stream.state.KeyId;
import java.util.UUID;
import org.apache.kafka.common.utils.Utils;

/**
 * Which partition owns a group of keys or an event id. This is part of the state's format, and can
 * never change.
 */
record Partitioning(int count) {

  /** Places a group as Kafka's Java producer places a key, so such records need not move. */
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
