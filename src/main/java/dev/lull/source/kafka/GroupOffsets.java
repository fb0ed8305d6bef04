package dev.lull.source.kafka;

import dev.lull.source.fetch.Progress;
import dev.lull.support.kafka.Topics;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.jspecify.annotations.Nullable;

/**
 * Copies stored offsets to a consumer group, for the tools that show lag. Lull never reads them
 * back, so this waits for nothing, and its failure is only a warning.
 */
final class GroupOffsets {

  /** Kafka drops the offsets of a group without members once they are old, so they are renewed. */
  private static final Duration RENEWAL = Duration.ofMinutes(1);

  private static final String SUBJECT = "consumer group";

  private final String group;
  private final Topics topics;
  private final Progress progress;
  private Map<TopicPartition, Long> sent = Map.of();
  private Instant sentAt = Instant.EPOCH;
  private @Nullable Future<Void> answer;
  private @Nullable Boolean works;

  GroupOffsets(String group, Topics topics, Progress progress) {
    this.group = group;
    this.topics = topics;
    this.progress = progress;
  }

  /** Sends offsets that have been committed, unless the last copy is still under way. */
  void copy(Map<TopicPartition, Long> stored) throws InterruptedException {
    if (answer != null) {
      if (!answer.isDone()) {
        return;
      }
      report(answer);
      answer = null;
    }
    if (!stored.equals(sent) || progress.now().isAfter(sentAt.plus(RENEWAL))) {
      answer = topics.commit(group, stored);
      sent = stored;
      sentAt = progress.now();
    }
  }

  private void report(Future<Void> done) throws InterruptedException {
    try {
      Topics.await(done);
      if (!Boolean.TRUE.equals(works)) {
        progress.withdrawWarning(SUBJECT);
      }
      works = true;
    } catch (KafkaException e) {
      if (!Boolean.FALSE.equals(works)) {
        progress.warn(
            SUBJECT,
            "the offsets of group %s cannot be committed, so its lag is out of date: %s"
                .formatted(group, e.getMessage()),
            e instanceof UnknownMemberIdException
                ? "other consumers use that group; give this source a group of its own"
                : "let Lull's user read that group; no event depends on it");
      }
      works = false;
      sent = Map.of();
    }
  }
}
