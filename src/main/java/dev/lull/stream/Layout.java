package dev.lull.stream;

import static java.util.Objects.requireNonNull;

import dev.lull.support.kafka.TopicLimits;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * A stream's topics as the cluster has them.
 *
 * @param partitions those of the repartition topic, among which keys and ids are shared out
 * @param stateLimits those of the stream's own topic that takes the smallest records
 * @param outputs the sinks' topics and the rejected topic, by name
 */
record Layout(int partitions, TopicLimits stateLimits, Map<String, TopicLimits> outputs) {

  static final String WINDOWS = "windows";
  static final String IDS = "ids";
  static final List<String> STORES = List.of(WINDOWS, IDS);

  /** How long a changelog remembers that a row was deleted. */
  static final Duration DELETIONS_KEPT = Duration.ofDays(1);

  /** Named as Streams names its own, so that Kafka's reset tool deletes it with the rest. */
  static String repartitionTopic(String applicationId) {
    return applicationId + "-events-repartition";
  }

  static String changelog(String applicationId, String store) {
    return applicationId + "-" + store + "-changelog";
  }

  TopicLimits limitsOf(String topic) {
    return requireNonNull(outputs.get(topic));
  }

  int largestRecord() {
    return outputs.values().stream()
        .mapToInt(TopicLimits::maxBytes)
        .reduce(stateLimits.maxBytes(), Math::max);
  }

  int smallestRoom() {
    return outputs.values().stream()
        .mapToInt(TopicLimits::room)
        .reduce(stateLimits.room(), Math::min);
  }
}
