package dev.lull.rules.coalesce;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.event.Event;
import dev.lull.rules.watch.Notice;
import dev.lull.rules.watch.Signal;
import dev.lull.rules.watch.Watch;
import dev.lull.rules.watch.WatchKey;
import dev.lull.rules.watch.WatchState;
import dev.lull.rules.watch.WatchStore;
import dev.lull.rules.watch.Watcher;
import dev.lull.support.json.Json;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The watches of a {@link Simulation}, with their keys in memory. */
final class SimulatedWatches implements WatchStore {

  /** A short repeat over a long recording would otherwise run for hours. */
  private static final int MAX_REPEATS = 200_000;

  private final Map<String, Watch> watches = new LinkedHashMap<>();
  private final Trace trace;
  private final BiConsumer<Notice, Event> released;
  private final Consumer<String> notes;
  private final Watcher watcher = new Watcher(this);
  private final Map<WatchKey, Key> keys = new HashMap<>();
  private final NavigableSet<Timer> timers =
      new TreeSet<>(Comparator.comparing(Timer::at).thenComparingLong(Timer::order));
  private long timersSet;
  private int repeatsLeft = MAX_REPEATS;

  private record Timer(Instant at, long order, WatchKey key) {}

  private static final class Key {
    @Nullable WatchState state;
    @Nullable Timer timer;
    Json data = Json.NULL;
  }

  SimulatedWatches(
      List<Watch> watches,
      Trace trace,
      BiConsumer<Notice, Event> released,
      Consumer<String> notes) {
    watches.forEach(watch -> this.watches.put(watch.name(), watch));
    this.trace = trace;
    this.released = released;
    this.notes = notes;
  }

  /** Begins to watch the expected keys. */
  void start(Instant now) {
    for (Watch watch : watches.values()) {
      watch.expect().forEach(key -> put(watch.keyFor(key), watch.expectedFrom(now)));
    }
  }

  void accept(Signal signal, Instant now) {
    trace.recordSignal(signal, now);
    watcher.accept(signal, now);
  }

  /** The next deadline, or {@link Instant#MAX}. */
  Instant nextDeadline() {
    return timers.isEmpty() ? Instant.MAX : timers.first().at;
  }

  /**
   * Passes the next deadline. A key that would only repeat for ever stops once the events have
   * ended.
   */
  void expireNext(boolean eventsEnded) {
    Timer timer = requireNonNull(timers.pollFirst());
    WatchState state = requireNonNull(state(timer.key));
    boolean repeats = state.isFired() && timer.at.equals(state.timer().firesAt());
    if (repeats
        && eventsEnded
        && state.timer().lapsesAt() == null
        && state.timer().forgetAt() == null) {
      notes.accept(
          "watch \"%s\" would go on repeating after the last event".formatted(timer.key.watch()));
    } else if (repeats && repeatsLeft-- <= 0) {
      notes.accept("only the first %,d repeats were simulated".formatted(MAX_REPEATS));
    } else {
      watcher.expire(requireNonNull(watches.get(timer.key.watch())), timer.key, timer.at);
    }
  }

  @Override
  public @Nullable WatchState state(WatchKey key) {
    Key known = keys.get(key);
    return known == null ? null : known.state;
  }

  @Override
  public void saw(WatchKey key, Event event) {
    keys.computeIfAbsent(key, first -> new Key()).data = event.data();
  }

  @Override
  public void release(Notice notice) {
    trace.recordNotice(notice);
    released.accept(notice, notice.event(requireNonNull(keys.get(notice.key())).data));
  }

  @Override
  public void put(WatchKey key, @Nullable WatchState state) {
    Key known = keys.computeIfAbsent(key, first -> new Key());
    if (known.timer != null) {
      timers.remove(known.timer);
    }
    Instant deadline = state == null ? null : state.deadline();
    known.state = state;
    known.timer = deadline == null ? null : new Timer(deadline, timersSet++, key);
    if (known.timer != null) {
      timers.add(known.timer);
    }
    if (state == null) {
      keys.remove(key);
    }
  }
}
