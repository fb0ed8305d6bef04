package dev.lull.sink.delivery.push;

import static java.util.Objects.requireNonNullElse;

import dev.lull.sink.delivery.Attempt;
import dev.lull.sink.delivery.Attempt.Verdict;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a receiver's answers say of the receiver: whether it is down, wants fewer requests, or hangs
 * on some. Each lane counts once towards down, so a few bad entities cannot hold back the rest.
 */
final class SinkHealth {

  private static final int DOWN_AFTER = 20;
  private static final Duration LONGEST_PROBE_GAP = Duration.ofSeconds(15);

  /**
   * Twenty entities may all have been bad, so a new event is soon tried even on a sink that is
   * down.
   */
  private static final Duration NEW_EVENT_PROBE_GAP = Duration.ofMillis(500);

  /** While nothing succeeds, something is tried this often, however long the retry gaps are. */
  private static final Duration LONGEST_SILENCE = Duration.ofSeconds(55);

  private static final Duration SHORTEST_HANG = Duration.ofMillis(100);
  private static final int HANG_FACTOR = 8;

  private final RetryPolicy retries;
  private final int concurrency;
  private final Set<Long> failedLanes = new HashSet<>();
  private @Nullable Instant failingSince;
  private boolean recovered;
  private int probes;
  private Instant lastSuccess = Instant.EPOCH;
  private Instant lastProbe = Instant.EPOCH;
  private Instant nextProbe = Instant.EPOCH;
  private Instant quietUntil = Instant.EPOCH;
  private int slowDowns;
  private double slots;
  private @Nullable Duration usualTime;

  SinkHealth(RetryPolicy retries, int concurrency) {
    this.retries = retries;
    this.concurrency = concurrency;
    this.slots = concurrency;
  }

  /** Starts afresh, but for the time since which the sink has been failing. */
  synchronized void resume(@Nullable Instant since, Instant now) {
    failingSince = since;
    failedLanes.clear();
    quietUntil = now;
    postponeProbe(Duration.ZERO, now);
  }

  synchronized void answered(Shipment shipment, Attempt attempt, Instant now) {
    switch (attempt.verdict()) {
      case DELIVERED -> succeeded(Duration.between(shipment.startedAt(), now), now);
      case HOPELESS, REFUSED -> failedLanes.clear();
      case SLOW_DOWN -> slowDown(attempt.retryAfter(), now);
      case FAILED, UNAVAILABLE -> {
        // An event that has failed before is the likelier cause of a failure that could be
        // either's.
        boolean suspect = attempt.verdict() == Verdict.FAILED && shipment.isRetry();
        // Nor is the receiver down if it has taken another while this attempt hung.
        if (!isDown() && !suspect && !shipment.startedAt().isBefore(lastSuccess)) {
          failedLanes.add(shipment.runs().get(0).key());
        }
      }
    }
    if (attempt.verdict() != Verdict.DELIVERED && attempt.verdict() != Verdict.HOPELESS) {
      failingSince = requireNonNullElse(failingSince, now);
      postponeProbe(attempt.retryAfter(), now);
    }
  }

  synchronized @Nullable Instant failingSince() {
    return failingSince;
  }

  /** Whether it is to be sent nothing but probes. */
  synchronized boolean isDown() {
    return failedLanes.size() >= DOWN_AFTER;
  }

  /** Until then it is to be sent nothing at all. */
  synchronized Instant quietUntil() {
    return quietUntil;
  }

  synchronized int slots() {
    return (int) slots;
  }

  /** An attempt that is older than this hangs. That cannot be said before any has succeeded. */
  synchronized Optional<Duration> hangsAfter() {
    return Optional.ofNullable(usualTime)
        .map(usual -> usual.multipliedBy(HANG_FACTOR).plus(SHORTEST_HANG));
  }

  synchronized Instant nextProbe(boolean hasNewEvent) {
    if (failingSince == null) {
      return Instant.MAX;
    }
    Instant at =
        hasNewEvent && isDown()
            ? Times.earlier(nextProbe, lastProbe.plus(NEW_EVENT_PROBE_GAP))
            : nextProbe;
    return Times.later(at, quietUntil);
  }

  /** Notes that a probe goes out, and returns its number. */
  synchronized int probe(Instant now) {
    probes++;
    lastProbe = now;
    postponeProbe(Duration.ZERO, now);
    return probes;
  }

  /** True once, after a long run of failures has ended. */
  synchronized boolean takeRecovery() {
    boolean was = recovered;
    recovered = false;
    return was;
  }

  private void succeeded(Duration took, Instant now) {
    recovered |= failingSince != null && failingSince.plus(LONGEST_PROBE_GAP).isBefore(now);
    failingSince = null;
    lastSuccess = now;
    failedLanes.clear();
    probes = 0;
    slowDowns = 0;
    slots = Math.min(concurrency, slots + 1 / slots);
    // It follows slow answers at once and quick ones by degrees, so that a mix counts as slow.
    usualTime =
        usualTime == null || took.compareTo(usualTime) > 0
            ? took
            : Duration.ofNanos(usualTime.toNanos() - (usualTime.toNanos() - took.toNanos()) / 16);
  }

  private void slowDown(Duration asked, Instant now) {
    // Attempts that were under way together are all refused together, and count as one.
    if (!now.isBefore(quietUntil)) {
      slowDowns++;
      slots = Math.max(1, slots / 2);
    }
    Duration pause =
        asked.isZero()
            ? Times.shorter(retries.gap(Math.max(1, slowDowns), 0), LONGEST_SILENCE)
            : asked;
    quietUntil = Times.later(quietUntil, now.plus(pause));
  }

  private void postponeProbe(Duration asked, Instant now) {
    Duration gap =
        isDown() ? Times.shorter(retries.gap(probes + 1, 0), LONGEST_PROBE_GAP) : LONGEST_SILENCE;
    nextProbe = Times.later(now.plus(gap), now.plus(Times.shorter(asked, LONGEST_SILENCE)));
  }
}
