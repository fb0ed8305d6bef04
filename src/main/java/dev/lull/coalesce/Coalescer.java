package dev.lull.coalesce;

import static java.util.Objects.requireNonNull;

import dev.lull.text.Times;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The window rules. Ingest, the promoter and {@code simulate} all come here, and nothing here reads
 * a clock or a database.
 */
public final class Coalescer {

  /** Equal to no value, since it is not JSON. */
  private static final String UNKNOWN_VALUE = "?";

  private Coalescer() {}

  /** A key's next state, what became of the event, and the windows that opened or closed. */
  public record Step(KeyState state, Outcome outcome, List<Edge> edges) {}

  /** A key's state after its window closed with no event arriving. */
  public record Closed(KeyState state, Edge edge) {}

  public static Step accept(KeyState before, Arrival arrival, Instant now) {
    Policy policy = arrival.rule().policy();
    Instant time = arrival.time(now);
    List<Edge> edges = new ArrayList<>(2);
    Contents.Part part =
        policy.keepsParts() ? Contents.Part.of(arrival.event(), time, policy) : null;
    KeyState state = forgetIfIdle(makeWay(before, arrival, part, now, edges), policy, time, now);

    boolean eventTime = policy.time() == Policy.TimeMode.EVENT;
    Instant clock = eventTime && state.newest() != null ? Times.later(state.newest(), time) : time;
    boolean late = time.isBefore(clock);
    String remembered = state.value() == null ? policy.initial() : state.value();
    boolean changed = policy.value() == null || !Objects.equals(arrival.value(), remembered);
    KeyState after =
        new KeyState(
            null,
            late ? state.value() : arrival.value(),
            eventTime ? clock : null,
            policy.forgetAfter() == null ? null : now.plus(policy.forgetAfter()));

    Window window = state.window();
    if (window == null) {
      boolean opens = late ? policy.aggregation() == Policy.Aggregation.COLLECT : changed;
      if (!opens) {
        return new Step(after, late ? Outcome.LATE : Outcome.REPEAT, edges);
      }
      window = Window.open(policy, time, clock, now, remembered);
    } else if (!late) {
      window = window.advance(time, now, changed);
    }

    window = window.add(arrival.event(), part, time, now, late);
    if (window.count() == 1) {
      edges.add(new Edge(window, false, clock, policy.emit() != Policy.Emit.LAST));
    }
    if (arrival.flush() || window.isFull() || policy.window().isZero()) {
      edges.add(force(window, clock));
      window = null;
    }
    return new Step(after.with(window), Outcome.HELD, edges);
  }

  /** Closes an open window whose deadline has come. */
  public static Closed expire(KeyState state) {
    Window window = requireNonNull(state.window());
    Policy policy = window.policy();
    boolean reverted =
        policy.value() != null
            && policy.emit() == Policy.Emit.LAST
            && !policy.keepsParts()
            && window.endsQuiet()
            && Objects.equals(state.value(), window.valueBefore());
    boolean releases = policy.emit() != Policy.Emit.FIRST && !reverted;
    return new Closed(state.with(null), new Edge(window, true, window.deadline(), releases));
  }

  /** Closes an open window by hand. */
  public static Closed flush(KeyState state, Instant now) {
    return new Closed(state.with(null), force(requireNonNull(state.window()), now));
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
        new Edge(window, true, now, false));
  }

  /** Closes the key's window if this event cannot join it. */
  private static KeyState makeWay(
      KeyState state,
      Arrival arrival,
      Contents.@Nullable Part part,
      Instant now,
      List<Edge> edges) {
    Window window = state.window();
    if (window == null) {
      return state;
    }
    boolean edited = !window.policy().equals(arrival.rule().policy());
    boolean sameClock = window.policy().time() == arrival.rule().policy().time();
    Instant time = arrival.time(now);
    if (window.isDue(sameClock ? time : Instant.MIN, now)) {
      edges.add(expire(state).edge());
    } else if (edited || !window.hasRoomFor(arrival.event(), part)) {
      edges.add(force(window, time));
    } else {
      return state;
    }
    return state.with(null);
  }

  private static Edge force(Window window, Instant at) {
    return new Edge(window, true, at, window.policy().emit() != Policy.Emit.FIRST);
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
