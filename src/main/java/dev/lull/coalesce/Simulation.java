package dev.lull.coalesce;

import static java.util.Objects.requireNonNull;

import dev.lull.event.Event;
import dev.lull.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs recorded events through rules, with each one's time as its arrival and no waiting.
 *
 * <p>Under {@code time: event} every key has its own clock, so other keys' events close nothing:
 * those rules see the gateway's clock stand still, as if the whole history were posted at once.
 */
public final class Simulation {

  private static final Comparator<Timer> DEADLINE_ORDER =
      Comparator.comparing(Timer::at).thenComparingLong(Timer::order);

  private final List<Rule> rules;
  private final Duration dedupeWindow;
  private final Trace trace;
  private final BiConsumer<Event, Instant> released;
  private final Map<UUID, Key> keys = new HashMap<>();
  private final Map<UUID, Instant> seenIds = new HashMap<>();
  private final NavigableSet<Timer> timers = new TreeSet<>(DEADLINE_ORDER);
  private final NavigableSet<Timer> eventTimers = new TreeSet<>(DEADLINE_ORDER);
  private final Set<String> notes = new LinkedHashSet<>();
  private Instant now = Instant.MIN;
  private long timersSet;

  private record Timer(Instant at, long order, Arrival key) {}

  private record Key(KeyState state, @Nullable Timer timer) {}

  public Simulation(
      List<Rule> rules, Duration dedupeWindow, Trace trace, BiConsumer<Event, Instant> released) {
    this.rules = rules;
    this.dedupeWindow = dedupeWindow;
    this.trace = trace;
    this.released = released;
  }

  /** Takes the next event. {@code dedupeId} is null for one that was sent without an id. */
  public void accept(Event event, @Nullable UUID dedupeId, Instant arrivedAt) {
    now = Times.later(now, arrivedAt);
    expire(now);
    Route route = Route.of(event, rules, notes::add).at(now);
    Instant seenAt = seenIds.get(dedupeId);
    if (seenAt != null && now.isBefore(seenAt.plus(dedupeWindow))) {
      trace.recordArrival(route, Outcome.DUPLICATE, now);
    } else if (route instanceof Route.Reject) {
      trace.recordArrival(route, Outcome.REJECTED, now);
    } else {
      if (dedupeId != null) {
        seenIds.put(dedupeId, now);
      }
      if (route instanceof Arrival arrival) {
        fold(arrival, arrivedAt);
      } else {
        trace.recordArrival(route, Outcome.PASSED, now);
        released.accept(event, now);
      }
    }
  }

  /** Lets every open window run out. */
  public void finish() {
    timers.addAll(eventTimers);
    eventTimers.clear();
    expire(Instant.MAX);
  }

  public Set<String> notes() {
    return notes;
  }

  private void fold(Arrival arrival, Instant arrivedAt) {
    boolean eventTime = arrival.rule().policy().time() == Policy.TimeMode.EVENT;
    if (!eventTime && arrivedAt.isBefore(now)) {
      notes.add(
          "some events are older than the one before them, and were taken to arrive with it; sort them by time, or use time: event");
    }
    NavigableSet<Timer> queue = eventTime ? eventTimers : timers;
    Key key = keys.get(arrival.keyId());
    Coalescer.Step step =
        Coalescer.accept(
            key == null ? KeyState.NEW : key.state, arrival, eventTime ? Instant.EPOCH : now);
    Timer timer = key == null ? null : key.timer;
    Window window = step.state().window();
    if (timer != null
        && (window == null || window.count() == 1 || !window.deadline().equals(timer.at))) {
      queue.remove(timer);
      timer = null;
    }
    if (timer == null && window != null) {
      timer = new Timer(window.deadline(), timersSet++, arrival);
      queue.add(timer);
    }
    keep(arrival, step.state(), timer);
    trace.recordArrival(arrival, step.outcome(), arrival.time(now));
    step.edges().forEach(edge -> report(arrival, edge));
  }

  private void expire(Instant until) {
    while (!timers.isEmpty() && !timers.first().at.isAfter(until)) {
      Arrival key = requireNonNull(timers.pollFirst()).key;
      Coalescer.Closed closed = Coalescer.expire(requireNonNull(keys.get(key.keyId())).state);
      keep(key, closed.state(), null);
      report(key, closed.edge());
    }
  }

  private void keep(Arrival key, KeyState state, @Nullable Timer timer) {
    if (state.equals(KeyState.NEW)) {
      keys.remove(key.keyId());
    } else {
      keys.put(key.keyId(), new Key(state, timer));
    }
  }

  private void report(Arrival key, Edge edge) {
    trace.recordEdge(key, edge);
    if (edge.releases()) {
      released.accept(edge.event(), edge.at());
    }
  }
}
