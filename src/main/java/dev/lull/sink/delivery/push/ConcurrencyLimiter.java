package dev.lull.sink.delivery.push;

import dev.lull.sink.delivery.Attempt;
import dev.lull.sink.delivery.queue.Delivery;
import dev.lull.sink.delivery.queue.QueueClass;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Counts the attempts in flight, and says whether another may start. There are never more than the
 * sink's {@code concurrency}. A receiver that asks for fewer halves the limit, and successes raise
 * it again.
 */
final class ConcurrencyLimiter {

  private final PushSink sink;
  private final boolean hasSeveralSources;
  private final Set<Shipment> inFlight = new HashSet<>();
  private final Map<QueueClass, Integer> byClass = new HashMap<>();
  private final Map<Integer, Integer> bySource = new HashMap<>();
  private double limit;
  private int slowDowns;

  /** The earliest start that the rate limit allows. */
  private Instant nextByRate = Instant.EPOCH;

  private Instant quietUntil = Instant.EPOCH;

  ConcurrencyLimiter(PushSink sink, boolean hasSeveralSources) {
    this.sink = sink;
    this.hasSeveralSources = hasSeveralSources;
    this.limit = sink.transport().concurrency();
  }

  boolean isIdle() {
    return inFlight.isEmpty();
  }

  int heldBy(QueueClass queueClass) {
    return byClass.getOrDefault(queueClass, 0);
  }

  /** No attempt may start before this time. */
  Instant nextStart() {
    return Times.later(nextByRate, quietUntil);
  }

  boolean admitsAny(Instant now) {
    return inFlight.size() < allowed() && !now.isBefore(nextStart());
  }

  /** Retries get half of the limit, so that entities which keep failing cannot stall the rest. */
  boolean admits(QueueClass queueClass) {
    return !queueClass.isRetries() || heldBy(queueClass) < Math.max(1, allowed() / 2);
  }

  /** A source gets seven eighths, so that a receiver which hangs on its events stalls no other. */
  boolean admitsSource(int sourceId) {
    return !hasSeveralSources
        || bySource.getOrDefault(sourceId, 0) < Math.max(1, allowed() * 7 / 8);
  }

  void started(Shipment shipment) {
    inFlight.add(shipment);
    count(shipment.head(), 1);
    if (!shipment.deliveries().isEmpty()) {
      // A start that is a little late does not lower the rate, and an idle time saves up no burst.
      Duration spacing = sink.transport().spacing();
      Instant now = shipment.startedAt();
      nextByRate = (nextByRate.plus(spacing).isBefore(now) ? now : nextByRate).plus(spacing);
    }
  }

  void ended(Shipment shipment) {
    inFlight.remove(shipment);
    count(shipment.head(), -1);
  }

  /** Adapts the limit to what the receiver has answered. */
  void answered(Attempt attempt, Instant now) {
    if (attempt.verdict() == Attempt.Verdict.DELIVERED) {
      slowDowns = 0;
      limit = Math.min(sink.transport().concurrency(), limit + 1 / limit);
    } else if (attempt.verdict() == Attempt.Verdict.SLOW_DOWN) {
      // Attempts that were in flight together are refused together, and count as one.
      if (!now.isBefore(quietUntil)) {
        slowDowns++;
        limit = Math.max(1, limit / 2);
      }
      Duration gap =
          Times.shorter(
              sink.policy().retries().gap(Math.max(1, slowDowns), 0),
              PushStateMachine.LONGEST_SILENCE);
      stayQuietUntil(now.plus(attempt.retryAfter().isZero() ? gap : attempt.retryAfter()));
    }
  }

  void stayQuietUntil(Instant time) {
    quietUntil = Times.later(quietUntil, time);
  }

  void endQuiet() {
    quietUntil = Instant.EPOCH;
  }

  void cancelAll() {
    inFlight.forEach(Shipment::cancel);
  }

  private int allowed() {
    return (int) limit;
  }

  private void count(Delivery head, int change) {
    byClass.merge(head.queueClass(), change, Integer::sum);
    bySource.merge(head.event().sourceId(), change, Integer::sum);
  }
}
