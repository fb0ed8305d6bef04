package dev.lull.source.kafka;

import static java.util.Objects.requireNonNull;

import dev.lull.source.fetch.FetchException;
import dev.lull.source.fetch.Fetcher;
import dev.lull.source.fetch.Next;
import dev.lull.source.fetch.Progress;
import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.concurrent.MemoryReservation;
import dev.lull.support.json.Json;
import dev.lull.support.kafka.KafkaFailure;
import dev.lull.support.kafka.Topics;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Reads every partition from its stored offset. The source's lease decides which node reads, so the
 * consumer joins no group.
 */
final class KafkaSession implements Fetcher.Session {

  /** How often the topics are looked up, which also shows whether the cluster still answers. */
  private static final Duration LOOK_UP_EVERY = Duration.ofSeconds(2);

  /** How long a step waits for records, so that the source soon notices when it is to stop. */
  private static final Duration LONGEST_POLL = Duration.ofSeconds(1);

  /** A step waits less while it has a backlog, since it then holds memory that others may need. */
  private static final Duration LONGEST_POLL_OF_BACKLOG = Duration.ofMillis(100);

  private final KafkaSource source;
  private final Progress progress;
  private final Offsets offsets;
  private final Topics topics;
  private final Consumer<byte[], byte[]> consumer;
  private final GroupOffsets group;
  private final long fetchBytes;
  private long leaders;
  private Json stored;
  private long nextLookUp = System.nanoTime();
  private List<String> missing = List.of();

  private KafkaSession(KafkaSource source, Progress progress, Topics topics) {
    this.source = source;
    this.progress = progress;
    this.stored = progress.cursor();
    this.offsets = new Offsets(stored);
    this.topics = topics;
    this.group = new GroupOffsets(source.group(), topics, progress);
    Map<String, Object> settings = source.connection().settings(ConsumerConfig.configNames());
    settings.put("isolation.level", "read_committed");
    settings.put("enable.auto.commit", false);
    settings.put("auto.offset.reset", "none");
    settings.putIfAbsent("allow.auto.create.topics", false);
    settings.putIfAbsent("max.poll.records", 20_000);
    settings.putIfAbsent("fetch.max.bytes", 1 << 20);
    this.fetchBytes = Long.parseLong(String.valueOf(settings.get("fetch.max.bytes")).strip());
    settings.putIfAbsent("default.api.timeout.ms", 10_000);
    this.consumer =
        new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  static Fetcher.Session open(KafkaSource source, Progress progress) {
    Topics topics = null;
    try {
      topics = new Topics(source.connection());
      return new KafkaSession(source, progress, topics);
    } catch (KafkaException e) {
      if (topics != null) {
        topics.close();
      }
      throw explain(e, source);
    }
  }

  @Override
  public Next step() throws InterruptedException {
    try {
      if (System.nanoTime() - nextLookUp >= 0) {
        followTopics();
      }
      try {
        poll().forEach(this::take);
      } catch (OffsetOutOfRangeException e) {
        recover(e);
      }
      consumer.assignment().forEach(this::catchUpWithPosition);
      commit();
      group.copy(offsets.of(consumer.assignment()));
      return Next.LISTEN;
    } catch (InterruptException e) {
      throw new InterruptedException();
    } catch (KafkaException e) {
      throw explain(e, source);
    }
  }

  @Override
  public void close() {
    // Kafka's clients would give up closing on an interrupted thread.
    boolean interrupted = Thread.interrupted();
    try (topics) {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /**
   * The consumer reads its sockets only within a poll, so a backlog stays with the brokers until
   * there is memory for a fetch from each. A source that has caught up reserves none.
   */
  private ConsumerRecords<byte[], byte[]> poll() {
    long behind =
        consumer.assignment().stream().filter(at -> consumer.currentLag(at).orElse(1) > 0).count();
    MemoryReservation memory = progress.reserveMemory(fetchBytes * Math.min(behind, leaders), 0);
    var records = consumer.poll(behind > 0 ? LONGEST_POLL_OF_BACKLOG : LONGEST_POLL);
    long bytes = 0;
    for (var record : records) {
      bytes += Math.max(0, record.serializedKeySize()) + Math.max(0, record.serializedValueSize());
    }
    memory.shrinkTo(MemoryBudget.cost(bytes, records.count()));
    return records;
  }

  private void take(ConsumerRecord<byte[], byte[]> record) {
    source.reader().read(record).forEach(progress::emit);
    offsets.move(new TopicPartition(record.topic(), record.partition()), record.offset() + 1);
    if (progress.isFull()) {
      commit();
    }
  }

  /**
   * Stores the consumer's position, which passes markers and aborted records, so lag can reach 0.
   */
  private void catchUpWithPosition(TopicPartition partition) {
    try {
      offsets.move(partition, consumer.position(partition, Duration.ZERO));
    } catch (TimeoutException e) {
      // The partition's leader is changing, which must not hold up the other partitions.
    }
  }

  private void commit() {
    Json cursor = offsets.toJson();
    if (!cursor.equals(stored)) {
      progress.moveCursor(cursor);
      progress.commit();
      stored = cursor;
    }
  }

  /** Assigns new topics and partitions, and restarts a topic that was deleted and created again. */
  private void followTopics() throws InterruptedException {
    Map<String, TopicDescription> found = topics.describe(source.topics());
    Json before = offsets.toJson();
    Set<TopicPartition> all = new HashSet<>();
    for (String name : source.topics()) {
      TopicDescription topic = found.get(name);
      if (topic != null) {
        follow(topic);
        all.addAll(Topics.partitions(name, 0, topic.partitions().size()));
      } else if (offsets.idOf(name) == null) {
        offsets.restart(name, "");
      }
    }
    leaders =
        found.values().stream()
            .flatMap(topic -> topic.partitions().stream())
            .map(TopicPartitionInfo::leader)
            .distinct()
            .count();
    reportMissing(found);
    if (!offsets.toJson().equals(before) || !all.equals(consumer.assignment())) {
      consumer.assign(all);
      offsets.of(all).forEach(consumer::seek);
    }
    commit();
    if (all.isEmpty()) {
      throw new FetchException(
          "there is no topic " + String.join(" or ", missing) + " on " + source.connection(),
          "create it, or correct its name");
    }
    nextLookUp = System.nanoTime() + LOOK_UP_EVERY.toNanos();
  }

  private void follow(TopicDescription topic) {
    String name = topic.name();
    String knownId = offsets.idOf(name);
    String id = topic.topicId().toString();
    if (!id.equals(knownId)) {
      if (knownId != null && !knownId.isEmpty()) {
        progress.warn(
            "topic " + name,
            "topic " + name + " was deleted and made anew, and is read from its start",
            "send again what Lull had not yet read of the former topic");
      }
      offsets.restart(name, id);
    }
    List<TopicPartition> added =
        Topics.partitions(name, offsets.partitionsOf(name), topic.partitions().size());
    if (!added.isEmpty()) {
      // What appears after the source's first look is all new, whatever "start" says.
      Map<TopicPartition, Long> starts =
          knownId == null && source.start() == KafkaSource.Start.LATEST
              ? consumer.endOffsets(added)
              : consumer.beginningOffsets(added);
      added.forEach(at -> offsets.move(at, requireNonNull(starts.get(at))));
    }
  }

  private void reportMissing(Map<String, TopicDescription> found) {
    List<String> now = source.topics().stream().filter(name -> !found.containsKey(name)).toList();
    if (now.isEmpty() && (!missing.isEmpty() || consumer.assignment().isEmpty())) {
      progress.withdrawWarning("missing topics");
    } else if (!found.isEmpty() && !now.equals(missing)) {
      progress.warn(
          "missing topics",
          "there is no topic " + String.join(" or ", now),
          "create it, or take it out of topics");
    }
    missing = now;
  }

  /** Moves to the nearest offset that a partition still has, and says what was missed. */
  private void recover(OffsetOutOfRangeException failure) throws InterruptedException {
    followTopics();
    Map<TopicPartition, Long> present = offsets.of(consumer.assignment());
    failure
        .offsetOutOfRangePartitions()
        .forEach(
            (partition, wanted) -> {
              // If the offset has moved, the topic was deleted or recreated and followTopics has
              // handled it.
              if (wanted.equals(present.get(partition))) {
                offsets.move(partition, nearest(partition, wanted, failure));
              }
            });
    offsets.of(consumer.assignment()).forEach(consumer::seek);
  }

  private long nearest(TopicPartition partition, long wanted, OffsetOutOfRangeException failure) {
    long first = requireNonNull(consumer.beginningOffsets(List.of(partition)).get(partition));
    if (wanted < first) {
      progress.warn(
          "gap in " + partition,
          "offsets %d to %d of %s were deleted by retention before Lull read them"
              .formatted(wanted, first - 1, partition),
          "send those records again, and raise the topic's retention");
      return first;
    }
    var diverged =
        failure instanceof LogTruncationException cut
            ? cut.divergentOffsets().get(partition)
            : null;
    long end =
        diverged != null
            ? diverged.offset()
            : requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
    if (end >= wanted) {
      return wanted;
    }
    progress.warn(
        "gap in " + partition,
        "the brokers cut %s back to offset %d, though Lull had read up to %d"
            .formatted(partition, end, wanted),
        "check the cluster for an unclean leader election or a restored backup");
    return end;
  }

  private static FetchException explain(KafkaException thrown, KafkaSource source) {
    KafkaFailure failure = KafkaFailure.of(thrown, source.connection());
    return new FetchException(failure.why(), failure.advice());
  }
}
