package dev.lull.rules.coalesce;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.support.text.Text;
import dev.lull.support.text.Times;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs recorded events through rules and watches, with each one's time as its arrival and no
 * waiting.
 *
 * <p>Under {@code time: event} every key has its own clock, so other keys' events close nothing:
 * those rules see the gateway's clock stand still, as if the whole history were posted at once.
 */
public final class Simulation {

  private static final Comparator<Timer> DEADLINE_ORDER =
      Comparator.comparing(Timer::at).thenComparingLong(Timer::order);

  private final SourceRules rules;
  private final Trace trace;
  private final Consumer<Envelope> released;
  private final Windows windows = new Windows(new Memory());
  private final Map<WindowKey, Key> keys = new HashMap<>();
  private final Map<String, Set<WindowKey>> byEntity = new HashMap<>();
  private final Map<UUID, Instant> seenIds = new HashMap<>();
  private final NavigableSet<Timer> timers = new TreeSet<>(DEADLINE_ORDER);
  private final NavigableSet<Timer> eventTimers = new TreeSet<>(DEADLINE_ORDER);
  private final Set<String> notes = new LinkedHashSet<>();
  private final SimulatedWatches watches;
  private Instant now = Instant.MIN;
  private long timersSet;
  private long releases;

  private record Timer(Instant at, long order, WindowKey key) {}

  /** A key's state and timer, and the last event that joined its window. */
  private static final class Key {
    KeyState state = KeyState.NEW;
    @Nullable Timer timer;
    @Nullable Arrival last;
  }

  public Simulation(SourceRules rules, Trace trace, Consumer<Envelope> released) {
    this.rules = rules;
    this.trace = trace;
    this.released = released;
    this.watches =
        new SimulatedWatches(
            rules.watches(),
            trace,
            (notice, event) ->
                release(event, notice.at(), notice.key().watch(), Text.word(notice.cause())),
            notes::add);
  }

  /** Takes the next event. */
  public void accept(Incoming incoming, Instant arrivedAt) {
    if (now.equals(Instant.MIN)) {
      watches.start(arrivedAt);
    }
    now = Times.later(now, arrivedAt);
    expire(now);
    Route route = Route.of(incoming, rules.rules(), notes::add).at(now);
    Instant seenAt = seenIds.get(incoming.dedupeId());
    if (seenAt != null && now.isBefore(seenAt.plus(rules.dedupeWindow()))) {
      trace.recordArrival(route, Outcome.DUPLICATE, now);
      return;
    }
    if (incoming.dedupeId() != null && !(route instanceof Route.Reject)) {
      seenIds.put(incoming.dedupeId(), now);
    }
    if (route instanceof Arrival && arrivedAt.isBefore(now) && !hasStillClock(route)) {
      notes.add(
          "some events are older than the one before them, and were taken to arrive with it; sort them by time, or use time: event");
    }
    rules.signals(incoming, notes::add).forEach(signal -> watches.accept(signal, now));
    Outcome outcome;
    if (route instanceof Arrival arrival && hasStillClock(route)) {
      windows.closeOlder(rules, route, now);
      outcome = windows.fold(arrival, Instant.EPOCH);
    } else {
      outcome = windows.accept(rules, route, now);
    }
    if (outcome == Outcome.PASSED && incoming.isStaged()) {
      outcome = Outcome.DROPPED;
    }
    trace.recordArrival(route, outcome, route instanceof Arrival arrival ? arrival.time(now) : now);
    if (outcome == Outcome.PASSED) {
      release(route.event(), now, null, null);
    }
  }

  /**
   * Lets time run on with no more events, until every window has closed and every watch has fired.
   */
  public void finish() {
    timers.addAll(eventTimers);
    eventTimers.clear();
    expire(Instant.MAX);
  }

  public Set<String> notes() {
    return notes;
  }

  /** When a window or a watch is next due, or {@link Instant#MAX}. */
  public Instant nextDeadline() {
    return Times.earlier(
        timers.isEmpty() ? Instant.MAX : timers.first().at, watches.nextDeadline());
  }

  /** How many windows are open. */
  public int openWindows() {
    return timers.size() + eventTimers.size();
  }

  /** A rule that may make its windows wait needs the time of day, also in event time. */
  private static boolean hasStillClock(Policy policy) {
    return policy.inEventTime() && !policy.mayWait();
  }

  private static Instant closesAt(Window window) {
    return hasStillClock(window.policy()) ? window.deadline() : window.flushAt();
  }

  private static boolean hasStillClock(Route route) {
    return route instanceof Arrival arrival && hasStillClock(arrival.rule().policy());
  }

  private void expire(Instant until) {
    for (Instant next = nextDeadline();
        next.isBefore(Instant.MAX) && !next.isAfter(until);
        next = nextDeadline()) {
      if (next.equals(watches.nextDeadline())) {
        watches.expireNext(until.equals(Instant.MAX));
      } else {
        windows.expire(timers.first().key, next);
      }
    }
  }

  private void release(Event event, Instant at, @Nullable String rule, @Nullable String closedBy) {
    released.accept(new Envelope(++releases, 1, rules.name(), at, event, rule, closedBy));
  }

  private final class Memory implements WindowStore {

    @Override
    public KeyState state(WindowKey key) {
      Key known = keys.get(key);
      return known == null ? KeyState.NEW : known.state;
    }

    @Override
    public void joined(Arrival arrival) {
      keys.computeIfAbsent(arrival.windowKey(), first -> new Key()).last = arrival;
    }

    @Override
    public void put(WindowKey key, KeyState state) {
      Key known = keys.computeIfAbsent(key, first -> new Key());
      index(key, entityOf(known.state), entityOf(state));
      known.state = state;
      setTimer(key, known, state.window());
      if (state.equals(KeyState.NEW)) {
        keys.remove(key);
      }
    }

    @Override
    public Collection<WindowKey> holding(String source, String entityId) {
      return byEntity.getOrDefault(entityId, Set.of());
    }

    @Override
    public Event held(WindowKey key) {
      return requireNonNull(requireNonNull(state(key).window()).contents().held());
    }

    @Override
    public void crossed(WindowKey key, Edge edge) {
      trace.recordEdge(requireNonNull(requireNonNull(keys.get(key)).last), edge);
      if (edge.releases()) {
        release(edge.event(), edge.at(), key.rule(), Text.word(edge.closedBy()));
      }
    }

    private void setTimer(WindowKey key, Key known, @Nullable Window window) {
      Timer timer = known.timer;
      if (timer != null
          && (window == null || window.count() == 1 || !closesAt(window).equals(timer.at))) {
        timers.remove(timer);
        eventTimers.remove(timer);
        known.timer = null;
      }
      if (known.timer == null && window != null) {
        known.timer = new Timer(closesAt(window), timersSet++, key);
        (hasStillClock(window.policy()) ? eventTimers : timers).add(known.timer);
      }
    }

    private void index(WindowKey key, @Nullable String before, @Nullable String after) {
      if (before != null && !before.equals(after)) {
        byEntity.computeIfPresent(
            before, (entity, held) -> held.remove(key) && held.isEmpty() ? null : held);
      }
      if (after != null && !after.equals(before)) {
        byEntity.computeIfAbsent(after, entity -> new LinkedHashSet<>(2)).add(key);
      }
    }

    private static @Nullable String entityOf(KeyState state) {
      Window window = state.window();
      return window == null ? null : requireNonNull(window.contents().held()).entityId();
    }
  }
}
