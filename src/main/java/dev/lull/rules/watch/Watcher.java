package dev.lull.rules.watch;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Applies watches to a store of keys. What it releases does not depend on how promptly the store
 * calls {@link #expire}, since an event first deals with every deadline that came before it. Only
 * repeats that were missed are not made up for.
 */
public final class Watcher {

  private final WatchStore store;

  public Watcher(WatchStore store) {
    this.store = store;
  }

  /** Takes an event. One that comes exactly at a deadline is too late for it. */
  public void accept(Signal signal, Instant now) {
    Watch watch = signal.watch();
    WatchKey key = signal.key();
    WatchState state = passDeadlines(watch, key, store.state(key), now);
    if (signal.cancels()) {
      if (state != null) {
        cancel(signal, state, now);
      }
      store.put(key, null);
    } else {
      WatchState taken = take(signal, state == null ? WatchState.NEW : state, now);
      store.put(key, passDeadlines(watch, key, taken, now));
    }
  }

  /** Does what is due for a key by this time, which may be nothing. */
  public void expire(Watch watch, WatchKey key, Instant now) {
    store.put(key, passDeadlines(watch, key, store.state(key), now));
  }

  private void cancel(Signal signal, WatchState state, Instant now) {
    store.saw(signal.key(), signal.event());
    if (state.isFired()) {
      resolve(signal.watch(), signal.key(), state, now);
    }
    store.cancelled(signal.key());
  }

  private WatchState take(Signal signal, WatchState state, Instant now) {
    Watch watch = signal.watch();
    boolean resolves = state.isFired() && watch.kind().isResolvedBy(state, signal, now);
    WatchState taken = watch.kind().take(resolves ? state.firedSince(null) : state, signal, now);
    store.saw(signal.key(), signal.event());
    if (resolves) {
      resolve(watch, signal.key(), taken, now);
    }
    Duration idle = watch.expect().contains(signal.key().key()) ? null : watch.forgetAfter();
    return taken.with(taken.timer().forgettingAt(idle == null ? null : now.plus(idle)));
  }

  private @Nullable WatchState passDeadlines(
      Watch watch, WatchKey key, @Nullable WatchState from, Instant now) {
    WatchState state = from;
    while (state != null) {
      Instant deadline = state.deadline();
      if (deadline == null || deadline.isAfter(now)) {
        break;
      }
      state = atDeadline(watch, key, state, deadline, now);
    }
    return state;
  }

  private @Nullable WatchState atDeadline(
      Watch watch, WatchKey key, WatchState state, Instant at, Instant now) {
    WatchTimer timer = state.timer();
    if (!state.isFired()) {
      boolean fires = at.equals(timer.firesAt()) && watch.kind().isMet(state);
      return fires ? fire(watch, key, state.firedSince(at), watch.kind().cause(), at, now) : null;
    }
    if (at.equals(timer.lapsesAt())) {
      resolve(watch, key, state, at);
      return watch.kind().afterLapse(state);
    }
    if (at.equals(timer.forgetAt())) {
      return null;
    }
    // An edit may have removed the repeat since this deadline was set.
    return watch.repeat() == null
        ? state.with(timer.firingAt(null))
        : fire(watch, key, state, Notice.Cause.REPEAT, at, now);
  }

  private @Nullable WatchState fire(
      Watch watch, WatchKey key, WatchState fired, Notice.Cause cause, Instant at, Instant now) {
    store.release(new Notice(key, watch.releaseAs(), cause, fired, at));
    if (watch.endsOnFiring()) {
      return null;
    }
    Duration repeat = watch.repeat();
    Instant next =
        repeat == null
            ? null
            : at.plus(repeat.multipliedBy(1 + Duration.between(at, now).dividedBy(repeat)));
    return fired.with(fired.timer().firingAt(next));
  }

  private void resolve(Watch watch, WatchKey key, WatchState state, Instant at) {
    if (watch.resolveAs() != null) {
      store.release(new Notice(key, watch.resolveAs(), Notice.Cause.RESOLVED, state, at));
    }
  }
}
