package dev.lull.rules.coalesce;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.event.Event;
import dev.lull.support.text.Times;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The rules of one key. Nothing here reads a clock or a store. */
public final class Coalescer {

  /** Equal to no value, since it is not JSON. */
  private static final String UNKNOWN_VALUE = "?";

  private Coalescer() {}

  /**
   * A key's next state, and what became of the event.
   *
   * @param displaced the closing of a window that the event could not join
   * @param edges of the window that it did join
   */
  public record Step(KeyState state, Outcome outcome, @Nullable Edge displaced, List<Edge> edges) {}

  /** A key's state after its window closed with no event arriving. */
  public record Closed(KeyState state, Edge edge) {}

  public static Step accept(KeyState before, Arrival arrival, Instant now) {
    Policy policy = arrival.rule().policy();
    Instant time = arrival.time(now);
    List<Edge> edges = new ArrayList<>(2);
    Contents.Part part = policy.keepsParts() ? Contents.Part.of(arrival, now) : null;
    Edge displaced = makeWay(before, arrival, part, now);
    KeyState state =
        forgetIfIdle(displaced == null ? before : before.with(null), policy, time, now);

    boolean eventTime = policy.time() == Policy.TimeMode.EVENT;
    Instant place = arrival.place(now);
    Instant newest =
        eventTime && state.newest() != null ? Times.later(state.newest(), place) : place;
    boolean late = place.isBefore(newest);
    Instant clock = late ? newest : time;
    String remembered = state.value() == null ? policy.initial() : state.value();
    boolean changed = policy.value() == null || !Objects.equals(arrival.value(), remembered);
    KeyState after =
        new KeyState(
            null,
            late ? state.value() : arrival.value(),
            eventTime ? newest : null,
            policy.forgetAfter() == null ? null : now.plus(policy.forgetAfter()));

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
    if (arrival.flush() || window.isFull()) {
      edges.add(force(window, arrival.flush() ? ClosedBy.FLUSH_WHEN : ClosedBy.MAX_COUNT, clock));
      window = null;
    } else if (window.isDue(Instant.MIN, now)) {
      // Its quiet period is zero.
      edges.add(expire(after.with(window)).edge());
      window = null;
    }
    return new Step(after.with(window), Outcome.HELD, displaced, edges);
  }

  /** Closes an open window whose deadline has come. */
  public static Closed expire(KeyState state) {
    Window window = requireNonNull(state.window());
    Policy policy = window.policy();
    boolean reverted =
        policy.value() != null
            && policy.emit() == Policy.Emit.LAST
            && !policy.keepsParts()
            && window.endsBy() == ClosedBy.QUIET
            && Objects.equals(state.value(), window.valueBefore());
    boolean releases = policy.emit() != Policy.Emit.FIRST && !reverted;
    return new Closed(
        state.with(null), new Edge(window, window.endsBy(), window.deadline(), releases));
  }

  /** Closes an open window by hand. */
  public static Closed flush(KeyState state, Instant now) {
    return new Closed(state.with(null), force(requireNonNull(state.window()), ClosedBy.HAND, now));
  }

  /** Closes an open window for a newer event of its entity, unless its own deadline came first. */
  static Closed cutShort(KeyState state, ClosedBy why, Event newer, Instant now) {
    Window window = requireNonNull(state.window());
    // A history that is posted at once must give what it gave live, when that window had run out.
    boolean due =
        window.policy().time() == Policy.TimeMode.PROCESSING
            ? window.isDue(now, now)
            : newer.occurredAt() != null && window.isDue(newer.occurredAt(), Instant.MIN);
    return due ? expire(state) : new Closed(state.with(null), force(window, why, now));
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

  /** The closing of the key's window, if this event cannot join it. */
  private static @Nullable Edge makeWay(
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
      return force(window, ClosedBy.EDIT, time);
    }
    return window.hasRoomFor(arrival.event(), part) ? null : force(window, ClosedBy.SIZE, time);
  }

  private static Edge force(Window window, ClosedBy why, Instant at) {
    return new Edge(window, why, at, window.policy().emit() != Policy.Emit.FIRST);
  }

  /** A key is idle by the gateway's clock or, in a history posted at once, by its own. */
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
