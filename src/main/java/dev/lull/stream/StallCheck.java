package dev.lull.stream;

import dev.lull.stream.config.CannotRun;
import java.time.Duration;
import java.time.Instant;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.StateRestoreListener;

/** Notices an instance that neither processes nor restores, which Streams takes for no failure. */
final class StallCheck implements StateRestoreListener {

  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private volatile boolean restored;
  private Instant advancedAt;

  StallCheck(Instant start) {
    this.advancedAt = start;
  }

  /** Whether it has done either since the last call. Throws if it has not for too long. */
  boolean hasAdvanced(boolean processing, Instant now) {
    if (processing || restored) {
      restored = false;
      advancedAt = now;
      return true;
    }
    if (now.isAfter(advancedAt.plus(PATIENCE))) {
      throw new CannotRun(
          "this instance has neither run nor restored any state for a minute; look for an instance that holds up the group, and for a transaction that hangs in __consumer_offsets");
    }
    return false;
  }

  @Override
  public void onBatchRestored(TopicPartition partition, String store, long end, long count) {
    restored = true;
  }

  @Override
  public void onRestoreStart(TopicPartition partition, String store, long start, long end) {}

  @Override
  public void onRestoreEnd(TopicPartition partition, String store, long count) {}
}
