package dev.lull.support.kafka;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Asks a cluster about its topics. A call that fails throws a {@link KafkaException}. */
public final class Topics implements AutoCloseable {

  private static final int TIMEOUT_MILLIS = 10_000;

  private final Admin admin;

  public Topics(KafkaConnection connection) {
    Map<String, Object> settings = connection.settings(AdminClientConfig.configNames());
    if (settings.putIfAbsent("request.timeout.ms", TIMEOUT_MILLIS) == null) {
      settings.putIfAbsent("default.api.timeout.ms", TIMEOUT_MILLIS);
    }
    this.admin = Admin.create(settings);
  }

  /** Waits for a client's answer, and throws its failure as it is. */
  public static <T> T await(Future<T> answer) throws InterruptedException {
    try {
      return answer.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof KafkaException known ? known : new KafkaException(e);
    }
  }

  public static List<TopicPartition> partitions(String topic, int from, int to) {
    return IntStream.range(from, to).mapToObj(at -> new TopicPartition(topic, at)).toList();
  }

  /** Sets a group's offsets, which Kafka allows only while it has no members. */
  public Future<Void> commit(String group, Map<TopicPartition, Long> offsets) {
    Map<TopicPartition, OffsetAndMetadata> all = new HashMap<>();
    offsets.forEach((partition, offset) -> all.put(partition, new OffsetAndMetadata(offset)));
    return admin.alterConsumerGroupOffsets(group, all).all();
  }

  public Admin admin() {
    return admin;
  }

  /** Describes those of the named topics that exist. */
  public Map<String, TopicDescription> describe(Collection<String> names)
      throws InterruptedException {
    Map<String, TopicDescription> found = new TreeMap<>();
    for (var answer : admin.describeTopics(names).topicNameValues().entrySet()) {
      try {
        found.put(answer.getKey(), await(answer.getValue()));
      } catch (UnknownTopicOrPartitionException missing) {
        // The caller sees that it is left out.
      }
    }
    return found;
  }

  /** The partitions of those of the named topics that exist. */
  public List<TopicPartition> partitionsOf(Collection<String> names) throws InterruptedException {
    return describe(names).values().stream()
        .flatMap(topic -> partitions(topic.name(), 0, topic.partitions().size()).stream())
        .toList();
  }

  public Map<TopicPartition, Long> offsets(
      Collection<TopicPartition> partitions, OffsetSpec which, IsolationLevel isolation)
      throws InterruptedException {
    Map<TopicPartition, OffsetSpec> asked = new HashMap<>();
    partitions.forEach(partition -> asked.put(partition, which));
    Map<TopicPartition, Long> offsets = new HashMap<>();
    await(admin.listOffsets(asked, new ListOffsetsOptions(isolation)).all())
        .forEach((partition, found) -> offsets.put(partition, found.offset()));
    return offsets;
  }

  /** A topic's limits, or Kafka's defaults if it does not exist yet or Lull may not read them. */
  public TopicLimits limits(String topic) throws InterruptedException {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    try {
      Config config =
          requireNonNull(await(admin.describeConfigs(List.of(resource)).all()).get(resource));
      return new TopicLimits(
          topic,
          Integer.parseInt(config.get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG).value()),
          config.get(TopicConfig.CLEANUP_POLICY_CONFIG).value().contains("compact"));
    } catch (UnknownTopicOrPartitionException | AuthorizationException e) {
      return TopicLimits.usual(topic);
    }
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }
}
