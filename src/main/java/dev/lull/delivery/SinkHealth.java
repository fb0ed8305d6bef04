package dev.lull.delivery;

import dev.lull.concurrent.Throttle;
import dev.lull.text.Times;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells a sink that is down from one that fails some events. Only first attempts count towards
 * down, and each lane once, so a few bad events or entities can never hold back the good ones.
 */
final class SinkHealth {

  private static final Logger log = LoggerFactory.getLogger(SinkHealth.class);
  private static final int DOWN_AFTER = 20;
  private static final Duration LONGEST_PROBE_GAP = Duration.ofSeconds(15);

  /** While nothing succeeds, something is tried this often, however long the retry gaps are. */
  private static final Duration LONGEST_SILENCE = Duration.ofSeconds(55);

  private final String sink;
  private final RetryPolicy retries;
  private final LongSupplier nanoTime;
  private final Throttle logging = new Throttle(Duration.ofSeconds(30));
  private final Set<Long> failedLanes = new HashSet<>();
  private int probes;
  private boolean failing;
  private long failingSince;
  private long nextProbe;
  private boolean recovered;

  SinkHealth(String sink, RetryPolicy retries, LongSupplier nanoTime) {
    this.sink = sink;
    this.retries = retries;
    this.nanoTime = nanoTime;
  }

  synchronized void succeeded() {
    if (failing && nanoTime.getAsLong() - failingSince > LONGEST_PROBE_GAP.toNanos()) {
      log.info("Sink {} takes events again", sink);
      recovered = true;
    }
    failing = false;
    failedLanes.clear();
    probes = 0;
  }

  synchronized void failed(Attempt failure, long lane, boolean firstAttempt) {
    if (!failing) {
      failing = true;
      failingSince = nanoTime.getAsLong();
    }
    if (logging.allows()) {
      // What follows the colon is the receiver's own text, which may quote the payload.
      log.warn("A delivery to sink {} failed: {}", sink, failure.error().split(": ", 2)[0]);
    }
    if (firstAttempt && !isDown()) {
      failedLanes.add(lane);
    }
    postponeProbe(failure.retryAfter());
  }

  /** Whether it is to be sent nothing but probes. */
  synchronized boolean isDown() {
    return failedLanes.size() >= DOWN_AFTER;
  }

  synchronized Duration untilProbe() {
    return failing
        ? Duration.ofNanos(Math.max(0, nextProbe - nanoTime.getAsLong()))
        : LONGEST_SILENCE;
  }

  /** Notes that a probe goes out, and returns its number. */
  synchronized int probe() {
    probes++;
    postponeProbe(Duration.ZERO);
    return probes;
  }

  /** True once, after a long run of failures has ended. */
  synchronized boolean takeRecovery() {
    boolean was = recovered;
    recovered = false;
    return was;
  }

  private void postponeProbe(Duration retryAfter) {
    Duration gap =
        isDown() ? Times.shorter(retries.gap(probes + 1, 0), LONGEST_PROBE_GAP) : LONGEST_SILENCE;
    nextProbe =
        nanoTime.getAsLong()
            + Math.max(gap.toNanos(), Times.shorter(retryAfter, LONGEST_SILENCE).toNanos());
  }
}
