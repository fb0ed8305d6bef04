package dev.lull.rules.coalesce;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.event.Event;
import dev.lull.support.text.Times;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides what happens to one key of one rule. Nothing here reads a clock or a store. */
public final class Coalescer {

  /** A remembered value that makes any next value a change. It is not JSON, so none equals it. */
  private static final String UNKNOWN_VALUE = "?";

  private Coalescer() {}

  /**
   * A key's next state, and what became of the event.
   *
   * @param displaced the closing of the key's earlier window, if the event could not join it
   * @param edges the opening and closing of the window that the event joined, where they happened
   */
  public record Step(KeyState state, Outcome outcome, @Nullable Edge displaced, List<Edge> edges) {}

  /** A key's state after its window closed without taking an event. */
  public record Closed(KeyState state, Edge edge) {}

  public static Step accept(KeyState before, Arrival arrival, Instant now) {
    Policy policy = arrival.rule().policy();
    Contents.Part part = policy.keepsParts() ? Contents.Part.of(arrival, now) : null;
    KeyState state = before;
    Closed displaced = null;
    Window window = before.window();
    if (window != null) {
      boolean sameClock = window.policy().time() == policy.time();
      boolean due = window.isDue(sameClock ? arrival.time(now) : Instant.MIN, now);
      Optional<KeyState> open = due ? postpone(before, now) : Optional.of(before);
      displaced =
          open.isEmpty() ? expire(before, now) : closeIfCannotJoin(open.get(), arrival, part, now);
      state = displaced == null ? open.orElseThrow() : displaced.state();
    }
    Step step = join(forgetIfIdle(state, policy, arrival.time(now), now), arrival, part, now);
    return displaced == null
        ? step
        : new Step(step.state, step.outcome, displaced.edge, step.edges);
  }

  /** Adds an event to its key's window, or opens one, unless the event is late or a repeat. */
  private static Step join(
      KeyState state, Arrival arrival, Contents.@Nullable Part part, Instant now) {
    Policy policy = arrival.rule().policy();
    boolean late = isLate(state, arrival, now);
    boolean ends = arrival.endsEntity() && !late;
    Instant clock = late ? requireNonNull(state.newest()) : arrival.time(now);
    String remembered = state.value() == null ? policy.initial() : state.value();
    boolean changed =
        ends || policy.value() == null || !Objects.equals(arrival.value(), remembered);
    KeyState after =
        new KeyState(
            state.window(),
            late ? state.value() : ends ? noValue(policy) : arrival.value(),
            late ? clock : policy.inEventTime() ? arrival.rankedTime(now) : null,
            policy.forgetAt(now),
            ends ? state.history().ended(policy, arrival.rankedTime(now)) : state.history());

    Window window = state.window();
    if (late ? !takesLate(state, arrival, now) : window == null && !changed) {
      return new Step(after, late ? Outcome.LATE : Outcome.REPEAT, null, List.of());
    }
    if (window == null) {
      window = Window.open(arrival, clock, now, remembered);
    } else if (!late) {
      window = window.advance(arrival, now, changed);
    }
    window = window.add(arrival, part, now, late);

    List<Edge> edges = new ArrayList<>(2);
    if (window.count() == 1) {
      edges.add(new Edge(window, ClosedBy.OPENED, clock, policy.emit() != Policy.Emit.LAST));
      if (policy.emit() == Policy.Emit.FIRST_AND_REST) {
        window = window.withoutFirst(arrival.event());
      }
    }
    after = after.with(window);
    Closed closed = null;
    if (ends || arrival.flush() || window.isFull()) {
      // A deletion is never held back, or the entity's re-creation could overtake it.
      ClosedBy why =
          ends ? ClosedBy.FLUSH_ON : arrival.flush() ? ClosedBy.FLUSH_WHEN : ClosedBy.MAX_COUNT;
      closed = force(after, why, clock, now);
    } else if (window.isWaiting() || window.isDue(Instant.MIN, now)) {
      // The window has no length, or it waits and this event may have changed its time zone.
      Optional<KeyState> postponed = postpone(after, now);
      closed = postponed.isEmpty() ? expire(after, now) : null;
      after = postponed.orElse(after);
    }
    if (closed != null) {
      edges.add(closed.edge);
    }
    if (ends) {
      edges.replaceAll(Edge::endingEntity);
    }
    return new Step(closed == null ? after : closed.state, Outcome.HELD, null, edges);
  }

  /**
   * Puts off a window that is due, if {@code limit} or {@code not_during} forbids a release now.
   * They go by the gateway's clock, since they exist for the sake of the receiver.
   */
  static Optional<KeyState> postpone(KeyState state, Instant now) {
    Window window = requireNonNull(state.window());
    Policy policy = window.policy();
    if (!policy.mayWait() || isReverted(state)) {
      return Optional.empty();
    }
    Instant until =
        policy.limit() == null ? now : policy.limit().nextAllowed(state.history().releases(), now);
    WaitingFor why = until.isAfter(now) ? WaitingFor.LIMIT : WaitingFor.NOT_DURING;
    if (policy.notDuring() != null) {
      until = policy.notDuring().nextAllowed(until, requireNonNull(window.zone()));
    }
    return until.isAfter(now)
        ? Optional.of(state.with(window.waitingUntil(until, why)))
        : Optional.empty();
  }

  /** Closes an open window whose deadline has come, and that need not wait. */
  static Closed expire(KeyState state, Instant now) {
    Window window = requireNonNull(state.window());
    Instant at = window.isWaiting() ? Times.earlier(window.flushAt(), now) : window.deadline();
    return close(state, new Edge(window, window.deadlineCause(), at, wouldRelease(state)), now);
  }

  /** Whether an open window would release an event, if nothing more came before its deadline. */
  public static boolean wouldRelease(KeyState state) {
    return requireNonNull(state.window()).releasesOnClose() && !isReverted(state);
  }

  /** Closes an open window because an operator asked for it. */
  public static Closed flush(KeyState state, Instant now) {
    return force(state, ClosedBy.HAND, now, now);
  }

  /** Closes an open window so that a newer event of its entity does not overtake it. */
  static Closed closeAhead(KeyState state, ClosedBy why, Event newer, Instant now) {
    return hasExpiredBefore(state, newer, now) ? expire(state, now) : force(state, why, now, now);
  }

  /** Discards an open window for an event that cancels it, unless its deadline came first. */
  static Closed cancelFor(KeyState state, Event cancel, Instant now) {
    return hasExpiredBefore(state, cancel, now)
        ? expire(state, now)
        : cancel(state, ClosedBy.CANCEL_ON, now);
  }

  /**
   * The state of a key without a window, after an event that went elsewhere has ended its entity.
   * In event time the key keeps the time of that event, so that older events cannot undo it.
   */
  static KeyState endEntity(KeyState state, Policy policy, Event end, Instant now) {
    Instant newest = state.newest();
    KeyHistory history = state.history();
    Instant time = end.occurredAt();
    if (policy.inEventTime() && time != null && !Arrival.isTooFarAhead(time, now)) {
      newest = newest == null ? time : Times.later(newest, time);
      history = history.ended(policy, time);
    }
    String value = noValue(policy);
    return value == null && newest == null && history.equals(KeyHistory.NONE)
        ? KeyState.NEW
        : new KeyState(null, value, newest, policy.forgetAt(now), history);
  }

  /** Discards an open window because an operator asked for it. */
  public static Closed cancel(KeyState state, Instant now) {
    return cancel(state, ClosedBy.HAND, now);
  }

  /** The key remembers only what the sinks are sure to have heard. */
  private static Closed cancel(KeyState state, ClosedBy why, Instant now) {
    Window window = requireNonNull(state.window());
    String value =
        switch (window.policy().emit()) {
          case LAST -> window.valueBefore();
          case FIRST -> state.value();
          case BOTH, FIRST_AND_REST -> window.policy().value() == null ? null : UNKNOWN_VALUE;
        };
    return new Closed(
        new KeyState(null, value, state.newest(), state.forgetAt(), state.history()),
        new Edge(window, why, now, false));
  }

  /** Closes the key's window if this event cannot join it, and returns null otherwise. */
  private static @Nullable Closed closeIfCannotJoin(
      KeyState state, Arrival arrival, Contents.@Nullable Part part, Instant now) {
    Window window = requireNonNull(state.window());
    Policy policy = arrival.rule().policy();
    Instant time = arrival.time(now);
    if (!window.policy().equals(policy)) {
      Closed closed = force(state, ClosedBy.EDIT, time, now);
      return new Closed(closed.state, closed.edge.inLaneOf(arrival));
    }
    // Under emit: first only the event that opens a window goes out, and a deletion must.
    if (arrival.endsEntity()
        && policy.emit() == Policy.Emit.FIRST
        && !isLate(state, arrival, now)) {
      return force(state, ClosedBy.FLUSH_ON, time, now);
    }
    return window.fits(arrival, part) ? null : force(state, ClosedBy.SIZE, time, now);
  }

  /** Closes an open window ahead of its deadline. {@code at} is in the rule's time. */
  private static Closed force(KeyState state, ClosedBy why, Instant at, Instant now) {
    Window window = requireNonNull(state.window());
    return close(state, new Edge(window, why, at, window.releasesOnClose()), now);
  }

  /** Takes the window out of the key's state, and counts its release against the limit. */
  private static Closed close(KeyState state, Edge edge, Instant now) {
    RateLimit limit = edge.window().policy().limit();
    if (!edge.releases() || (limit == null && state.history().releases().isEmpty())) {
      return new Closed(state.with(null), edge);
    }
    Instant forgetAt =
        state.forgetAt() == null || limit == null
            ? state.forgetAt()
            : Times.later(state.forgetAt(), now.plus(limit.per()));
    KeyHistory history = state.history().released(limit, now);
    return new Closed(new KeyState(null, state.value(), state.newest(), forgetAt, history), edge);
  }

  /**
   * Whether a window should have closed by itself before this event. In event time that is judged
   * by the event's time, so that a history posted at once gives what it would have given live.
   */
  private static boolean hasExpiredBefore(KeyState state, Event event, Instant now) {
    Window window = requireNonNull(state.window());
    boolean due =
        window.policy().inEventTime()
            ? event.occurredAt() != null && window.isDue(event.occurredAt(), Instant.MIN)
            : window.isDue(now, now);
    return due && postpone(state, now).isEmpty();
  }

  /** Whether the window is set to go quiet on the value from before it opened. */
  private static boolean isReverted(KeyState state) {
    Window window = requireNonNull(state.window());
    Policy policy = window.policy();
    return policy.value() != null
        && policy.emit() == Policy.Emit.LAST
        && !policy.keepsParts()
        && window.deadlineCause() == ClosedBy.QUIET
        && Objects.equals(state.value(), window.valueBefore());
  }

  /**
   * A collection takes any late event. Another window takes one only beside a newer event, and only
   * if no deletion came between them.
   */
  private static boolean takesLate(KeyState state, Arrival arrival, Instant now) {
    Instant endedAt = state.history().endedAt();
    return arrival.rule().policy().aggregation() == Policy.Aggregation.COLLECT
        || (state.window() != null
            && !state.window().isEmpty()
            && (endedAt == null || !arrival.rankedTime(now).isBefore(endedAt)));
  }

  private static boolean isLate(KeyState state, Arrival arrival, Instant now) {
    return arrival.rule().policy().inEventTime()
        && state.newest() != null
        && arrival.rankedTime(now).isBefore(state.newest());
  }

  /** What a key remembers after its entity ended. A null would stand for the initial value. */
  private static @Nullable String noValue(Policy policy) {
    return policy.initial() == null ? null : UNKNOWN_VALUE;
  }

  /** Applies {@code forget_after}, by the gateway's clock and, in event time, by the key's too. */
  private static KeyState forgetIfIdle(KeyState state, Policy policy, Instant time, Instant now) {
    if (state.window() != null || policy.forgetAfter() == null) {
      return state;
    }
    boolean idle =
        (state.forgetAt() != null && !now.isBefore(state.forgetAt()))
            || (state.newest() != null
                && !time.isBefore(state.newest().plus(policy.forgetAfter())));
    return idle ? new KeyState(null, null, null, null, state.history()) : state;
  }
}
