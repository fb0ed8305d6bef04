package dev.lull.stream.topics;

import static dev.lull.support.kafka.Topics.await;

import dev.lull.source.kafka.KafkaSource;
import dev.lull.stream.config.CannotRun;
import dev.lull.stream.config.StreamConfig;
import dev.lull.support.kafka.Topics;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks and sets the consumer group's offsets, in the cases that Streams does not handle. */
public final class StreamOffsets {

  private static final Logger log = LoggerFactory.getLogger(StreamOffsets.class);

  private final StreamConfig config;
  private final Topics topics;
  private final String group;
  private final Map<TopicPartition, Long> reportedGaps = new HashMap<>();

  public StreamOffsets(StreamConfig config, Topics topics) {
    this.config = config;
    this.topics = topics;
    this.group = config.settings().applicationId();
  }

  /**
   * Refuses to run on a state whose offsets Kafka has dropped, as it does a week after a group's
   * last member left. A new stream commits an offset at once, so that it is never mistaken for that
   * case.
   */
  public void checkKept(Layout layout) throws InterruptedException {
    String changelog = Layout.changelog(group, Layout.WINDOWS);
    boolean hasState =
        offsets(Topics.partitions(changelog, 0, layout.partitions()), OffsetSpec.latest())
            .values()
            .stream()
            .anyMatch(end -> end > 0);
    if (!committed().isEmpty()) {
      return;
    }
    if (hasState) {
      throw new CannotRun(
          "group %s has a state but no offsets, which Kafka drops after offsets.retention.minutes without a running instance, so records would be repeated or skipped; set them with kafka-consumer-groups --reset-offsets, or start afresh under a new stream.application_id"
              .formatted(group));
    }
    commit(offsets(Topics.partitions(Layout.repartitionTopic(group), 0, 1), OffsetSpec.earliest()));
  }

  /**
   * Commits the present end of each topic that starts at {@code latest} and has no offsets. The
   * consumer's own "latest" would also skip records after a restart, on a new partition, and when
   * retention has passed its offset.
   */
  public void pinLatest() throws InterruptedException {
    Set<String> unread = unreadLatest();
    if (unread.isEmpty()) {
      return;
    }
    List<TopicPartition> partitions = topics.partitionsOf(unread);
    if (!commit(offsets(partitions, OffsetSpec.latest())) && !unreadLatest().isEmpty()) {
      throw new CannotRun(
          "topic %s is new and starts at latest, which cannot be set while other instances run; stop them"
              .formatted(String.join(", ", unread)));
    }
  }

  /** Warns of records that retention deleted unread, and purges the read repartition records. */
  public void checkAndPurge() throws InterruptedException {
    String repartition = Layout.repartitionTopic(group);
    Set<String> inputs = config.sourcesByTopic().keySet();
    Map<TopicPartition, Long> committed = committed();
    committed
        .keySet()
        .removeIf(at -> !inputs.contains(at.topic()) && !at.topic().equals(repartition));
    Map<TopicPartition, Long> firsts = offsets(committed.keySet(), OffsetSpec.earliest());
    // Read again, since the stream may have moved on before the first offsets were looked up.
    Map<TopicPartition, RecordsToDelete> read = new HashMap<>();
    committed()
        .forEach(
            (partition, next) -> {
              long first = firsts.getOrDefault(partition, next);
              if (partition.topic().equals(repartition) && first < next) {
                read.put(partition, RecordsToDelete.beforeOffset(next));
              } else if (next < first && !next.equals(reportedGaps.put(partition, next))) {
                log.warn(
                    "Offsets {} to {} of {} were deleted by retention before the stream read them; send those records again, and raise the topic's retention",
                    next,
                    first - 1,
                    partition);
              }
            });
    await(topics.admin().deleteRecords(read).all());
  }

  /** Returns false if the group has running members, since only they may then commit. */
  private boolean commit(Map<TopicPartition, Long> offsets) throws InterruptedException {
    try {
      await(topics.commit(group, offsets));
      return true;
    } catch (UnknownMemberIdException e) {
      return false;
    }
  }

  private Set<String> unreadLatest() throws InterruptedException {
    Set<String> latest = new TreeSet<>();
    config.sources().stream()
        .filter(source -> source.kafka().start() == KafkaSource.Start.LATEST)
        .forEach(source -> latest.addAll(source.kafka().topics()));
    if (!latest.isEmpty()) {
      committed().keySet().forEach(partition -> latest.remove(partition.topic()));
    }
    return latest;
  }

  private Map<TopicPartition, Long> committed() throws InterruptedException {
    Map<TopicPartition, OffsetAndMetadata> found =
        new HashMap<>(
            await(topics.admin().listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata()));
    found.values().removeIf(Objects::isNull);
    Map<TopicPartition, Long> offsets = new HashMap<>();
    found.forEach((partition, offset) -> offsets.put(partition, offset.offset()));
    return offsets;
  }

  private Map<TopicPartition, Long> offsets(Collection<TopicPartition> partitions, OffsetSpec which)
      throws InterruptedException {
    return topics.offsets(partitions, which, IsolationLevel.READ_COMMITTED);
  }
}
