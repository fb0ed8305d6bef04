package dev.lull.rules.coalesce;

import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * When a window is to close. {@code quietAt} and {@code capAt} are in the rule's time, which under
 * {@code time: event} is the events' own. {@code flushAt} is always on the gateway's clock.
 *
 * @param quietAt when the quiet period, or the batch, ends
 * @param capAt when {@code max_wait} ends
 * @param flushAt when the window closes if nothing else arrives
 * @param quietPeriod the whole length of the present quiet period, which an event may have set
 * @param restarts how many outages have restarted the timer
 * @param waitingFor what keeps a due window open until {@code flushAt}. Events no longer move that
 */
public record WindowTimer(
    Instant quietAt,
    @Nullable Instant capAt,
    Instant flushAt,
    Duration quietPeriod,
    int restarts,
    @Nullable WaitingFor waitingFor) {

  /** After this many restarts an outage only pauses the timer, so a crash loop cannot starve it. */
  public static final int MAX_RESTARTS = 3;

  /** The timer of a window that opens at {@code time} in the rule's time, and at {@code now}. */
  static WindowTimer start(Arrival arrival, Instant time, Instant now) {
    Duration maxWait = arrival.rule().policy().maxWait();
    Instant capAt = maxWait == null ? null : time.plus(maxWait);
    return new WindowTimer(arrival.quietAfter(time), capAt, now, arrival.window(), 0, null)
        .at(time, now);
  }

  /** Starts a new quiet period with this event. {@code max_wait} runs on. */
  WindowTimer restartQuiet(Arrival arrival, Instant time) {
    return new WindowTimer(
        arrival.quietAfter(time), capAt, flushAt, arrival.window(), restarts, null);
  }

  /** Sets the key's clock to {@code time}, from where it runs on at the gateway's speed. */
  WindowTimer at(Instant time, Instant now) {
    Instant flush = now.plus(Duration.between(time, deadline()));
    return new WindowTimer(quietAt, capAt, flush, quietPeriod, restarts, null);
  }

  /** The timer after it stood still for this long. Deadlines in event time do not move. */
  WindowTimer pausedFor(Duration length, Policy policy) {
    Duration shift = policy.inEventTime() ? Duration.ZERO : length;
    return new WindowTimer(
        quietAt.plus(shift),
        capAt == null ? null : capAt.plus(shift),
        flushAt.plus(length),
        quietPeriod,
        restarts,
        null);
  }

  /** Starts the quiet period and {@code max_wait} afresh. It never shortens the quiet period. */
  WindowTimer restartedAt(Instant now, Policy policy) {
    Instant quiet = Times.later(quietAt, now.plus(quietPeriod));
    Instant cap = policy.maxWait() == null ? null : now.plus(policy.maxWait());
    return new WindowTimer(quiet, cap, flushAt, quietPeriod, restarts + 1, null).at(now, now);
  }

  WindowTimer waitingUntil(Instant until, WaitingFor why) {
    return new WindowTimer(quietAt, capAt, until, quietPeriod, restarts, why);
  }

  /** When the window is due, in the rule's time. */
  Instant deadline() {
    return capAt == null ? quietAt : Times.earlier(quietAt, capAt);
  }
}
