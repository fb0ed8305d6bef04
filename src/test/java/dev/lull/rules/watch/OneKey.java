package dev.lull.rules.watch;

import dev.lull.rules.event.Event;
import dev.lull.support.json.Json;
import dev.lull.testing.Timeline;
import dev.lull.testing.WatchTimeline;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** A store of one key, which it keeps as bytes, with a clock that the test moves. */
final class OneKey implements WatchStore {

  final List<Event> released = new ArrayList<>();
  private final Watch watch;
  private final Watcher watcher = new Watcher(this);
  private byte[] stored;
  private Json data = Json.NULL;

  OneKey(String watch) {
    this.watch = WatchTimeline.read(watch);
  }

  OneKey expectedFrom(double seconds) {
    put(null, watch.expectedFrom(Timeline.at(seconds)));
    return this;
  }

  /** Sends events. Only where {@code prompt} says so are deadlines passed before the next event. */
  OneKey play(String in, BooleanSupplier prompt) {
    for (WatchTimeline.Arrived arrived : WatchTimeline.events(in)) {
      if (prompt.getAsBoolean()) {
        runUntil(arrived.at());
      }
      watch
          .signal(arrived.event(), note -> {})
          .ifPresent(signal -> watcher.accept(signal, arrived.at()));
    }
    return this;
  }

  OneKey play(String in) {
    return play(in, () -> true);
  }

  OneKey outage(double from, double to) {
    runUntil(Timeline.at(from));
    Duration length = Duration.between(Timeline.at(from), Timeline.at(to));
    put(null, state(null).afterOutage(length, Timeline.at(to)));
    return expireAt(Timeline.at(to));
  }

  OneKey expireAt(Instant time) {
    watcher.expire(watch, watch.keyFor("k"), time);
    return this;
  }

  String runUntil(Instant end) {
    while (stored != null
        && state(null).deadline() != null
        && !state(null).deadline().isAfter(end)) {
      expireAt(state(null).deadline());
    }
    return WatchTimeline.describe(released);
  }

  String finish() {
    return runUntil(WatchTimeline.END);
  }

  @Override
  public WatchState state(WatchKey key) {
    return stored == null ? null : WatchState.fromBytes(stored);
  }

  @Override
  public void saw(WatchKey key, Event event) {
    data = event.data();
  }

  @Override
  public void release(Notice notice) {
    released.add(notice.event(data));
  }

  @Override
  public void put(WatchKey key, WatchState state) {
    stored = state == null ? null : state.toBytes();
  }
}
