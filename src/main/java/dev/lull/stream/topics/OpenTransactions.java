package dev.lull.stream.topics;

import static org.apache.kafka.common.IsolationLevel.READ_COMMITTED;
import static org.apache.kafka.common.IsolationLevel.READ_UNCOMMITTED;

import dev.lull.stream.config.CannotRun;
import dev.lull.support.kafka.Topics;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/**
 * Notices a transaction that hangs in one of the stream's own topics. Nothing behind it can be
 * read, and Streams waits for that in silence.
 *
 * <p>Such a transaction is reported and never aborted. Brokers of Kafka 4.3 and 4.4 skip the marker
 * that ends a transaction if the partition has no leader just then (KAFKA-20734), and they skip a
 * commit's as well as an abort's. A client cannot ask which it was, and to abort a committed one
 * would lose events whose offsets are already committed.
 */
public final class OpenTransactions {

  /** How long a broker may need to end a transaction that has timed out. */
  private static final Duration GRACE = Duration.ofSeconds(20);

  private final Topics topics;
  private final List<String> names;
  private final Duration limit;
  private final Map<Start, Instant> firstSeen = new HashMap<>();

  /** Where a partition's oldest open transaction begins. */
  private record Start(TopicPartition partition, long offset) {}

  /** {@code timeout} is the producers' {@code transaction.timeout.ms}. */
  public OpenTransactions(Topics topics, List<String> names, Duration timeout) {
    this.topics = topics;
    this.names = names;
    this.limit = timeout.plus(GRACE);
  }

  /** Throws if a transaction that an earlier call saw is still open, long after its timeout. */
  public void check(Instant now) throws InterruptedException {
    List<Start> open = findOpen();
    firstSeen.keySet().retainAll(open);
    open.forEach(start -> firstSeen.putIfAbsent(start, now));
    for (Start start : open) {
      if (now.isAfter(firstSeen.getOrDefault(start, now).plus(limit))) {
        throw new CannotRun(
            "a transaction hangs in %s at offset %d, and nothing behind it can be read; aborting it may lose events, so first read \"If a transaction hangs\" in the stream's guide"
                .formatted(start.partition, start.offset));
      }
    }
  }

  private List<Start> findOpen() throws InterruptedException {
    List<TopicPartition> partitions = topics.partitionsOf(names);
    // The ends are read first, so that later writes cannot look like an open transaction.
    Map<TopicPartition, Long> ends =
        topics.offsets(partitions, OffsetSpec.latest(), READ_UNCOMMITTED);
    Map<TopicPartition, Long> stable =
        topics.offsets(partitions, OffsetSpec.latest(), READ_COMMITTED);
    return partitions.stream()
        .map(partition -> new Start(partition, stable.getOrDefault(partition, 0L)))
        .filter(start -> start.offset < ends.getOrDefault(start.partition, 0L))
        .toList();
  }
}
