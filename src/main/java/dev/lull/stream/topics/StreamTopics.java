package dev.lull.stream.topics;

import static dev.lull.support.kafka.Topics.await;
import static java.util.Objects.requireNonNull;

import dev.lull.stream.config.CannotRun;
import dev.lull.stream.config.StreamConfig;
import dev.lull.support.kafka.TopicLimits;
import dev.lull.support.kafka.Topics;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Creates the stream's own topics and checks the others, before the stream starts. */
public final class StreamTopics {

  /** How much larger the state's records may be than those of the sources and sinks. */
  private static final int STATE_OVERHEAD_BYTES = 128 << 10;

  private static final int TIMEOUT_MILLIS = 3000;

  private final StreamConfig config;
  private final Topics topics;
  private int inputPartitions;

  public StreamTopics(StreamConfig config, Topics topics) {
    this.config = config;
    this.topics = topics;
  }

  /** Creates what is missing. Several instances may safely do this at once. */
  public Layout prepare() throws InterruptedException {
    Set<String> inputs = config.sourcesByTopic().keySet();
    Set<String> sinks = new TreeSet<>();
    config.sinks().forEach(sink -> sinks.add(sink.writer().topic()));
    offerToCreate(sinks);
    inputPartitions = countInputPartitions();
    Map<String, TopicLimits> outputs = limits(sinks);
    long largest =
        Stream.concat(outputs.values().stream(), limits(inputs).values().stream())
            .mapToLong(TopicLimits::maxBytes)
            .max()
            .orElseThrow();
    String maxBytes = String.valueOf(Math.min(Integer.MAX_VALUE, largest + STATE_OVERHEAD_BYTES));

    String id = config.settings().applicationId();
    String repartition = Layout.repartitionTopic(id);
    // Retention must never take a record that is still to be read. Read ones are purged instead.
    Map<String, String> kept = Map.of("retention.ms", "-1", "retention.bytes", "-1");
    int partitions = ensure(repartition, inputPartitions, "delete", maxBytes, kept);
    for (String store : Layout.STORES) {
      ensureChangelog(Layout.changelog(id, store), Math.max(partitions, inputPartitions), maxBytes);
    }
    List<String> own = Layout.stateTopics(id);
    raiseLimits(own, maxBytes);
    String rejected = config.settings().rejectedTopic();
    ensure(rejected, 1, "delete", maxBytes, Map.of());
    outputs.putAll(limits(List.of(rejected)));
    if (requireNonNull(outputs.get(rejected)).compacted()) {
      throw new CannotRun(
          "topic " + rejected + " is compacted, which would lose rejections; use another");
    }
    return new Layout(
        partitions,
        limits(own).values().stream()
            .min(Comparator.comparing(TopicLimits::maxBytes))
            .orElseThrow(),
        outputs);
  }

  /** Whether Streams now has more tasks than the topics were prepared for, which makes it fail. */
  public boolean haveGrown() throws InterruptedException {
    return countInputPartitions() > inputPartitions;
  }

  private int countInputPartitions() throws InterruptedException {
    return require(config.sourcesByTopic().keySet()).values().stream()
        .mapToInt(topic -> topic.partitions().size())
        .max()
        .orElseThrow();
  }

  /** Asks for the sinks' topics as a producer, which creates them if the cluster allows that. */
  private void offerToCreate(Set<String> sinks) throws InterruptedException {
    Set<String> missing = new TreeSet<>(sinks);
    missing.removeAll(topics.describe(sinks).keySet());
    if (!missing.isEmpty()) {
      Map<String, Object> settings = config.connection().settings(ProducerConfig.configNames());
      settings.put("max.block.ms", TIMEOUT_MILLIS);
      try (var producer =
          new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
        missing.forEach(producer::partitionsFor);
      } catch (TimeoutException e) {
        require(sinks);
      }
    }
  }

  private Map<String, TopicDescription> require(Set<String> names) throws InterruptedException {
    Map<String, TopicDescription> found = topics.describe(names);
    for (String name : names) {
      if (!found.containsKey(name)) {
        throw new CannotRun(
            "there is no topic %s on %s; create it, or correct its name"
                .formatted(name, config.connection()));
      }
    }
    return found;
  }

  /** Streams needs a changelog partition for each task, even for a task that holds no state. */
  private void ensureChangelog(String name, int tasks, String maxBytes)
      throws InterruptedException {
    String kept = String.valueOf(Layout.DELETIONS_KEPT.toMillis());
    int present = ensure(name, tasks, "compact", maxBytes, Map.of("delete.retention.ms", kept));
    if (present < tasks) {
      try {
        await(topics.admin().createPartitions(Map.of(name, NewPartitions.increaseTo(tasks))).all());
      } catch (InvalidPartitionsException e) {
        // Another instance has just done it.
      }
    } else if (present > tasks) {
      throw new CannotRun(
          "topic %s has %d partitions, and no topic that the stream reads has as many any more; put that topic back in a source, or start afresh under a new stream.application_id"
              .formatted(name, present));
    }
  }

  /** Raises the size limit of the stream's own topics, after that of another topic was raised. */
  private void raiseLimits(List<String> own, String maxBytes) throws InterruptedException {
    AlterConfigOp raise =
        new AlterConfigOp(new ConfigEntry("max.message.bytes", maxBytes), AlterConfigOp.OpType.SET);
    for (TopicLimits limits : limits(own).values()) {
      if (limits.maxBytes() < Integer.parseInt(maxBytes)) {
        ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, limits.topic());
        try {
          await(topics.admin().incrementalAlterConfigs(Map.of(topic, List.of(raise))).all());
        } catch (AuthorizationException | PolicyViolationException e) {
          // The limit stands, and the rejection of a larger event names it.
        }
      }
    }
  }

  /** Makes a topic unless it exists, and returns how many partitions it has. */
  private int ensure(
      String name, int partitions, String cleanup, String maxBytes, Map<String, String> more)
      throws InterruptedException {
    TopicDescription present = topics.describe(List.of(name)).get(name);
    if (present == null) {
      Map<String, String> settings = new HashMap<>(more);
      settings.put("cleanup.policy", cleanup);
      // Only a full segment is compacted or purged.
      settings.put("segment.bytes", String.valueOf(50 << 20));
      settings.put("max.message.bytes", maxBytes);
      Optional<Short> replicas =
          Optional.ofNullable(config.connection().properties().values().get("replication.factor"))
              .map(Short::valueOf);
      NewTopic topic = new NewTopic(name, Optional.of(partitions), replicas).configs(settings);
      try {
        await(topics.admin().createTopics(List.of(topic)).all());
      } catch (TopicExistsException e) {
        // Another instance has just made it.
      }
      present = awaitKnown(name);
    }
    return present.partitions().size();
  }

  /** Brokers learn of a new topic a moment after the controller has made it. */
  private TopicDescription awaitKnown(String name) throws InterruptedException {
    for (int waited = 0; waited < TIMEOUT_MILLIS; waited += 20) {
      TopicDescription topic = topics.describe(List.of(name)).get(name);
      if (topic != null) {
        return topic;
      }
      Thread.sleep(20);
    }
    throw new CannotRun("the brokers do not know the new topic " + name + " yet");
  }

  private Map<String, TopicLimits> limits(Collection<String> names) throws InterruptedException {
    Map<String, TopicLimits> limits = new HashMap<>();
    for (String name : names) {
      limits.put(name, topics.limits(name));
    }
    return limits;
  }
}
