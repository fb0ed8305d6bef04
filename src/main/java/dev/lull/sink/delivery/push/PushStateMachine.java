package dev.lull.sink.delivery.push;

import static java.util.Objects.requireNonNullElse;

import dev.lull.sink.delivery.Attempt;
import dev.lull.sink.delivery.RetryPolicy;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Moves a sink between its {@linkplain PushState states}, and says when to probe a receiver that
 * fails. A probe is an attempt that need not be due, and that does not count against its event.
 *
 * <p>It has no clock, thread or database, so a test can step it.
 */
final class PushStateMachine {

  /** Each lane counts once, so that a few bad entities cannot open the breaker. */
  private static final int DOWN_AFTER_LANES = 20;

  private static final Duration LONGEST_GAP_WHILE_DOWN = Duration.ofSeconds(15);

  /** All twenty entities may have been bad, so a new event is tried soon even while DOWN. */
  private static final Duration GAP_FOR_NEW_EVENT = Duration.ofMillis(500);

  /** While nothing succeeds, something is tried this often, however long the retry gaps are. */
  static final Duration LONGEST_SILENCE = Duration.ofSeconds(55);

  private final RetryPolicy retries;
  private final Set<Long> failedLanes = new HashSet<>();
  private PushState state = PushState.STANDBY;
  private @Nullable Instant failingSince;
  private Instant lastSuccess = Instant.EPOCH;

  private int probes;
  private boolean hasNewEvent;
  private Instant lastProbe = Instant.EPOCH;
  private Instant nextProbe = Instant.EPOCH;

  /** Which lane a probe tries. The two alternate, so that neither kind can hide a recovery. */
  enum ProbeTarget {
    NEWEST,
    LONGEST_WAITING
  }

  PushStateMachine(RetryPolicy retries) {
    this.retries = retries;
  }

  synchronized PushState state() {
    return state;
  }

  /** When the first attempt started that has failed since the last success. */
  synchronized @Nullable Instant failingSince() {
    return failingSince;
  }

  /** This node holds the lease, and has read the sink's row. */
  synchronized void loaded(boolean paused, @Nullable Instant storedFailingSince, Instant now) {
    if (state == PushState.STANDBY) {
      failingSince = storedFailingSince;
    }
    if (state == PushState.STANDBY || state == PushState.PAUSED) {
      failedLanes.clear();
      postponeProbe(Duration.ZERO, now);
    }
    moveTo(paused ? PushState.PAUSED : sendingState());
  }

  synchronized void leaseLost() {
    moveTo(PushState.STANDBY);
  }

  synchronized void stop() {
    moveTo(PushState.STOPPING);
  }

  synchronized void eventQueued() {
    hasNewEvent = true;
  }

  /** An attempt for a lane has ended. {@code isRetry} says that its event had failed before. */
  synchronized void answered(
      Attempt attempt, long lane, boolean isRetry, Instant startedAt, Instant now) {
    switch (attempt.verdict()) {
      case DELIVERED -> {
        failedLanes.clear();
        failingSince = null;
        lastSuccess = now;
        probes = 0;
      }
      case HOPELESS, REFUSED -> {
        failedLanes.clear();
        noteFailure(attempt, startedAt, now);
      }
      case SLOW_DOWN -> noteFailure(attempt, startedAt, now);
      case FAILED, UNAVAILABLE -> {
        // If an event fails again, the event is a likelier cause than the receiver.
        boolean blamesEvent = isRetry && attempt.verdict() == Attempt.Verdict.FAILED;
        // The receiver is not down if it has taken another event since this attempt began.
        if (state != PushState.DOWN && !blamesEvent && !startedAt.isBefore(lastSuccess)) {
          failedLanes.add(lane);
        }
        noteFailure(attempt, startedAt, now);
      }
    }
    if (state.sendsProbes()) {
      moveTo(sendingState());
    }
  }

  /**
   * When to probe. Attempts in flight tell as much as a probe would, unless they may all be bad.
   */
  synchronized Instant nextProbe(boolean hasAttemptsInFlight) {
    if (state == PushState.DOWN && hasNewEvent) {
      return Times.earlier(nextProbe, lastProbe.plus(GAP_FOR_NEW_EVENT));
    }
    boolean fails = state == PushState.FAILING || state == PushState.DOWN;
    return fails && !hasAttemptsInFlight ? nextProbe : Instant.MAX;
  }

  synchronized ProbeTarget startProbe(Instant now) {
    probes++;
    boolean newest = probes % 2 == 1 || hasNewEvent;
    hasNewEvent = false;
    lastProbe = now;
    postponeProbe(Duration.ZERO, now);
    return newest ? ProbeTarget.NEWEST : ProbeTarget.LONGEST_WAITING;
  }

  private void moveTo(PushState next) {
    if (state != PushState.STOPPING) {
      state = next;
    }
  }

  private PushState sendingState() {
    if (failedLanes.size() >= DOWN_AFTER_LANES) {
      return PushState.DOWN;
    }
    return failingSince == null ? PushState.ACTIVE : PushState.FAILING;
  }

  private void noteFailure(Attempt attempt, Instant startedAt, Instant now) {
    failingSince = requireNonNullElse(failingSince, startedAt);
    postponeProbe(attempt.retryAfter(), now);
  }

  private void postponeProbe(Duration retryAfter, Instant now) {
    Duration gap =
        sendingState() == PushState.DOWN
            ? Times.shorter(retries.gap(probes + 1, 0), LONGEST_GAP_WHILE_DOWN)
            : LONGEST_SILENCE;
    nextProbe = Times.later(now.plus(gap), now.plus(Times.shorter(retryAfter, LONGEST_SILENCE)));
  }
}
