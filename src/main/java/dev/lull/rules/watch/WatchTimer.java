package dev.lull.rules.watch;

import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What is scheduled for a watched key, on the gateway's clock.
 *
 * @param firesAt when the key fires or, once it has, fires again
 * @param lapsesAt under a threshold, when a fired key is resolved or a waiting one is dropped
 * @param forgetAt when {@code forget_after} drops the key, if it is fired by then
 * @param window the length of the present window, which an event may have set
 * @param restarts how many outages have put off the firing
 */
public record WatchTimer(
    @Nullable Instant firesAt,
    @Nullable Instant lapsesAt,
    @Nullable Instant forgetAt,
    Duration window,
    int restarts) {

  /** After this many restarts an outage only pauses the timer, so a crash loop cannot starve it. */
  private static final int MAX_RESTARTS = 3;

  static final WatchTimer NONE = new WatchTimer(null, null, null, Duration.ZERO, 0);

  /** A timer that fires a window after this time. */
  static WatchTimer startingAt(Instant start, Duration window) {
    return new WatchTimer(start.plus(window), null, null, window, 0);
  }

  WatchTimer firingAt(@Nullable Instant time) {
    return new WatchTimer(time, lapsesAt, forgetAt, window, restarts);
  }

  WatchTimer forgettingAt(@Nullable Instant time) {
    return new WatchTimer(firesAt, lapsesAt, time, window, restarts);
  }

  /** Gives senders a whole window from the end of an outage, unless they have that anyway. */
  WatchTimer afterOutage(Duration length, Instant end) {
    Instant afresh = end.plus(window);
    if (firesAt == null || !firesAt.isBefore(afresh)) {
      return this;
    }
    return restarts < MAX_RESTARTS
        ? new WatchTimer(afresh, lapsesAt, forgetAt, window, restarts + 1)
        : firingAt(Times.earlier(afresh, firesAt.plus(length)));
  }

  WatchTimer shifted(Duration step) {
    return new WatchTimer(
        plus(firesAt, step), plus(lapsesAt, step), plus(forgetAt, step), window, restarts);
  }

  private static @Nullable Instant plus(@Nullable Instant time, Duration step) {
    return time == null ? null : time.plus(step);
  }
}
