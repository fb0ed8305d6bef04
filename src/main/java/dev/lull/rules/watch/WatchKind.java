package dev.lull.rules.watch;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.time.RecentTimes;
import dev.lull.rules.time.Schedule;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** What sets the strategies of a watch apart. All that they share is in {@link Watcher}. */
public sealed interface WatchKind {

  /** The strategy, which is also the cause of a key's firing. */
  Notice.Cause cause();

  /** Whether this event resolves a key that has fired. */
  boolean isResolvedBy(WatchState fired, Signal signal, Instant now);

  /** Counts an event and sets the timer. A key that is to fire at once gets {@code now} for it. */
  WatchState take(WatchState state, Signal signal, Instant now);

  /** Whether a waiting key whose time has come fires. It may not after an edit of the watch. */
  default boolean isMet(WatchState state) {
    return true;
  }

  /** The state of a fired key after its timer has lapsed, or null to drop the key. */
  default @Nullable WatchState afterLapse(WatchState fired) {
    return null;
  }

  /** Fires a window after the key's last event, or after the scheduled time that follows it. */
  record Silence(@Nullable Schedule schedule) implements WatchKind {

    @Override
    public Notice.Cause cause() {
      return Notice.Cause.SILENCE;
    }

    @Override
    public boolean isResolvedBy(WatchState fired, Signal signal, Instant now) {
      return true;
    }

    @Override
    public WatchState take(WatchState state, Signal signal, Instant now) {
      return state.counting(now).with(timerFrom(now, signal.window()));
    }

    WatchTimer timerFrom(Instant now, Duration window) {
      return WatchTimer.startingAt(schedule == null ? now : schedule.next(now), window);
    }
  }

  /** Fires a window after the key's first event. */
  record Timeout() implements WatchKind {

    @Override
    public Notice.Cause cause() {
      return Notice.Cause.TIMEOUT;
    }

    @Override
    public boolean isResolvedBy(WatchState fired, Signal signal, Instant now) {
      return false;
    }

    @Override
    public WatchState take(WatchState state, Signal signal, Instant now) {
      boolean isRunning = state.isFired() || state.timer().firesAt() != null;
      return state
          .counting(now)
          .with(isRunning ? state.timer() : WatchTimer.startingAt(now, signal.window()));
    }
  }

  /**
   * Fires when {@code count} events are within one window. In event time the key's clock is that of
   * its newest event, and runs on from there at the gateway's speed.
   */
  record Threshold(int count, boolean inEventTime) implements WatchKind {

    /** A time further ahead would make every later event of its key late. */
    private static final Duration MAX_AHEAD = Duration.ofHours(1);

    /** In event time, how long a waiting key outlasts its span, for events that come in late. */
    private static final Duration LINGER = Duration.ofHours(1);

    @Override
    public Notice.Cause cause() {
      return Notice.Cause.THRESHOLD;
    }

    @Override
    public boolean isResolvedBy(WatchState fired, Signal signal, Instant now) {
      return fired.recent().after(timeOf(signal, now).minus(signal.window())).size() < count;
    }

    @Override
    public WatchState take(WatchState state, Signal signal, Instant now) {
      Instant time = timeOf(signal, now);
      Duration window = signal.window();
      RecentTimes all = knownTimes(state, window, now).plus(time, count);
      Instant spanStart = all.newest().minus(window);
      if (time.isBefore(all.newest()) && !time.isAfter(spanStart)) {
        return state;
      }
      // A window of zero, which an event may set, still has that event in it.
      RecentTimes recent = window.isZero() ? RecentTimes.NONE.plus(time, 1) : all.after(spanStart);
      Duration lag = Duration.between(all.newest(), now);
      if (!state.isFired()) {
        return waiting(recent, window, lag, now);
      }
      WatchState counted = state.counting(time);
      WatchTimer timer = timer(state.timer().firesAt(), recent.oldest(), window, lag);
      return new WatchState(
          counted.count(),
          counted.firstSeenAt(),
          counted.lastSeenAt(),
          state.firedAt(),
          timer,
          recent);
    }

    @Override
    public boolean isMet(WatchState state) {
      return state.recent().size() >= count;
    }

    @Override
    public @Nullable WatchState afterLapse(WatchState fired) {
      RecentTimes all = fired.recent();
      RecentTimes left = all.isEmpty() ? all : all.after(all.oldest());
      if (left.isEmpty()) {
        return null;
      }
      Duration window = fired.timer().window();
      Duration lag = Duration.between(all.oldest().plus(window), fired.timer().lapsesAt());
      return waiting(left, window, lag, null);
    }

    /**
     * A key that has not fired. It fires at the given time, if there is one and the span is full.
     */
    private WatchState waiting(
        RecentTimes recent, Duration window, Duration lag, @Nullable Instant firesAt) {
      WatchTimer timer =
          firesAt != null && recent.size() >= count
              ? timer(firesAt, recent.oldest(), window, lag)
              : timer(
                  null, recent.newest().plus(inEventTime ? LINGER : Duration.ZERO), window, lag);
      return new WatchState(recent.size(), recent.oldest(), recent.newest(), null, timer, recent);
    }

    /** Times of arrival far in the future are from before the clock was set back. */
    private RecentTimes knownTimes(WatchState state, Duration window, Instant now) {
      RecentTimes known = state.recent();
      boolean stale = !inEventTime && !known.after(now.plus(window)).isEmpty();
      return stale ? RecentTimes.NONE : known;
    }

    /**
     * A timer that lapses when an event of this time leaves the span. {@code lag} is how far the
     * gateway's clock is ahead of the key's.
     */
    private static WatchTimer timer(
        @Nullable Instant firesAt, Instant eventTime, Duration window, Duration lag) {
      return new WatchTimer(firesAt, eventTime.plus(window).plus(lag), null, window, 0);
    }

    /** An event without a believable time of its own counts as happening when it arrives. */
    private Instant timeOf(Signal signal, Instant now) {
      Instant own = signal.event().occurredAt();
      boolean usesOwn = inEventTime && own != null && !own.isAfter(now.plus(MAX_AHEAD));
      return (usesOwn ? requireNonNull(own) : now).truncatedTo(ChronoUnit.MICROS);
    }
  }
}
