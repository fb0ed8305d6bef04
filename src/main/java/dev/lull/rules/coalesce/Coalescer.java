package dev.lull.rules.coalesce;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.event.Event;
import dev.lull.support.text.Times;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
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
    Instant time = arrival.time(now);
    List<Edge> edges = new ArrayList<>(2);
    Contents.Part part = policy.keepsParts() ? Contents.Part.of(arrival, now) : null;
    Edge displaced = closeIfCannotJoin(before, arrival, part, now);
    KeyState state =
        forgetIfIdle(displaced == null ? before : before.with(null), policy, time, now);

    boolean late = isLate(state, arrival, now);
    boolean ends = arrival.endsEntity() && !late;
    Instant clock = late ? requireNonNull(state.newest()) : time;
    String remembered = state.value() == null ? policy.initial() : state.value();
    boolean changed =
        ends || policy.value() == null || !Objects.equals(arrival.value(), remembered);
    KeyState after =
        new KeyState(
            null,
            late ? state.value() : ends ? noValue(policy) : arrival.value(),
            late ? clock : policy.inEventTime() ? arrival.rankedTime(now) : null,
            policy.forgetAt(now));

    Window window = state.window();
    if (window == null) {
      boolean opens = late ? policy.aggregation() == Policy.Aggregation.COLLECT : changed;
      if (!opens) {
        return new Step(after, late ? Outcome.LATE : Outcome.REPEAT, displaced, edges);
      }
      window = Window.open(arrival, clock, now, remembered);
    } else if (!late) {
      window = window.advance(arrival, now, changed);
    }

    window = window.add(arrival.event(), part, time, now, late);
    if (window.count() == 1) {
      edges.add(new Edge(window, ClosedBy.OPENED, clock, policy.emit() != Policy.Emit.LAST));
    }
    if (ends) {
      // A deletion is never held back, or the entity's re-creation could overtake it.
      edges.add(force(window, ClosedBy.FLUSH_ON, clock));
      edges.replaceAll(Edge::endingEntity);
    } else if (arrival.flush() || window.isFull()) {
      edges.add(force(window, arrival.flush() ? ClosedBy.FLUSH_WHEN : ClosedBy.MAX_COUNT, clock));
    } else if (window.isDue(Instant.MIN, now)) {
      // A window of length zero closes with the event that opens it.
      edges.add(expire(after.with(window)).edge());
    } else {
      after = after.with(window);
    }
    return new Step(after, Outcome.HELD, displaced, edges);
  }

  /** Closes an open window whose deadline has come. */
  public static Closed expire(KeyState state) {
    Window window = requireNonNull(state.window());
    Policy policy = window.policy();
    boolean reverted =
        policy.value() != null
            && policy.emit() == Policy.Emit.LAST
            && !policy.keepsParts()
            && window.deadlineCause() == ClosedBy.QUIET
            && Objects.equals(state.value(), window.valueBefore());
    boolean releases = policy.emit() != Policy.Emit.FIRST && !reverted;
    return new Closed(
        state.with(null), new Edge(window, window.deadlineCause(), window.deadline(), releases));
  }

  /** Closes an open window because an operator asked for it. */
  public static Closed flush(KeyState state, Instant now) {
    return new Closed(state.with(null), force(requireNonNull(state.window()), ClosedBy.HAND, now));
  }

  /** Closes an open window so that a newer event of its entity does not overtake it. */
  static Closed closeAhead(KeyState state, ClosedBy why, Event newer, Instant now) {
    Window window = requireNonNull(state.window());
    // If the deadline came first, the window expires as usual. In event time that is judged by the
    // newer event's time, so that a history posted at once gives what it would have given live.
    boolean due =
        window.policy().inEventTime()
            ? newer.occurredAt() != null && window.isDue(newer.occurredAt(), Instant.MIN)
            : window.isDue(now, now);
    return due ? expire(state) : new Closed(state.with(null), force(window, why, now));
  }

  /**
   * The state of a key without a window, after an event that went elsewhere has ended its entity.
   * In event time the key keeps the time of that event, so that older events cannot undo it.
   */
  static KeyState endEntity(KeyState state, Policy policy, Event end, Instant now) {
    Instant newest = state.newest();
    Instant time = end.occurredAt();
    if (policy.inEventTime() && time != null && !Arrival.isTooFarAhead(time, now)) {
      newest = newest == null ? time : Times.later(newest, time);
    }
    String value = noValue(policy);
    return value == null && newest == null
        ? KeyState.NEW
        : new KeyState(null, value, newest, policy.forgetAt(now));
  }

  /** Discards an open window. The key remembers only what the sinks are sure to have heard. */
  public static Closed cancel(KeyState state, Instant now) {
    Window window = requireNonNull(state.window());
    String value =
        switch (window.policy().emit()) {
          case LAST -> window.valueBefore();
          case FIRST -> state.value();
          case BOTH -> UNKNOWN_VALUE;
        };
    return new Closed(
        new KeyState(null, value, state.newest(), state.forgetAt()),
        new Edge(window, ClosedBy.HAND, now, false));
  }

  /** Closes the key's window if this event cannot join it, and returns null otherwise. */
  private static @Nullable Edge closeIfCannotJoin(
      KeyState state, Arrival arrival, Contents.@Nullable Part part, Instant now) {
    Window window = state.window();
    if (window == null) {
      return null;
    }
    Policy policy = arrival.rule().policy();
    Instant time = arrival.time(now);
    if (window.isDue(window.policy().time() == policy.time() ? time : Instant.MIN, now)) {
      return expire(state).edge();
    }
    if (!window.policy().equals(policy)) {
      return force(window, ClosedBy.EDIT, time).inLaneOf(arrival);
    }
    // Under emit: first only the event that opens a window goes out, and a deletion must.
    if (arrival.endsEntity()
        && policy.emit() == Policy.Emit.FIRST
        && !isLate(state, arrival, now)) {
      return force(window, ClosedBy.FLUSH_ON, time);
    }
    return window.fits(arrival.event(), part) ? null : force(window, ClosedBy.SIZE, time);
  }

  private static Edge force(Window window, ClosedBy why, Instant at) {
    return new Edge(window, why, at, window.policy().emit() != Policy.Emit.FIRST);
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
    return idle ? KeyState.NEW : state;
  }
}
