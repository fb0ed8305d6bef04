package dev.lull.stream.topics;

import static java.util.Objects.requireNonNull;

import dev.lull.support.kafka.TopicLimits;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * A stream's topics as the cluster has them.
 *
 * @param partitions how many the repartition topic has. Keys and ids are spread over these
 * @param stateLimits the tightest limits among the repartition topic and the changelogs
 * @param outputs the sinks' topics and the rejected topic, by name
 */
public record Layout(int partitions, TopicLimits stateLimits, Map<String, TopicLimits> outputs) {

  public static final String WINDOWS = "windows";
  public static final String IDS = "ids";
  public static final List<String> STORES = List.of(WINDOWS, IDS);

  /** How long a changelog remembers that a row was deleted. */
  public static final Duration DELETIONS_KEPT = Duration.ofDays(1);

  /** Named as Streams names its own, so that Kafka's reset tool deletes it with the rest. */
  public static String repartitionTopic(String applicationId) {
    return applicationId + "-events-repartition";
  }

  public static String changelog(String applicationId, String store) {
    return applicationId + "-" + store + "-changelog";
  }

  /** The topics that only the stream writes and reads. */
  public static List<String> stateTopics(String applicationId) {
    return List.of(
        repartitionTopic(applicationId),
        changelog(applicationId, WINDOWS),
        changelog(applicationId, IDS));
  }

  public TopicLimits limitsOf(String topic) {
    return requireNonNull(outputs.get(topic));
  }

  public int largestRecord() {
    return outputs.values().stream()
        .mapToInt(TopicLimits::maxBytes)
        .reduce(stateLimits.maxBytes(), Math::max);
  }

  public int smallestRoom() {
    return outputs.values().stream()
        .mapToInt(TopicLimits::maxContentBytes)
        .reduce(stateLimits.maxContentBytes(), Math::min);
  }
}
