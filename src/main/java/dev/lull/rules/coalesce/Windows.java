package dev.lull.rules.coalesce;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.event.Event;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Applies the rules to a store of windows. The gateway, {@code simulate} and the stream all go
 * through this class.
 */
public final class Windows {

  private final WindowStore store;

  public Windows(WindowStore store) {
    this.store = store;
  }

  /** Takes an event that is not a duplicate. If it passes, the caller must release it next. */
  public Outcome accept(SourceRules rules, Route route, Instant now) {
    if (route instanceof Route.Reject) {
      return Outcome.REJECTED;
    }
    if (route instanceof Route.Drop) {
      return Outcome.DROPPED;
    }
    closeOlder(rules, route, now);
    return route instanceof Arrival arrival ? fold(arrival, now) : Outcome.PASSED;
  }

  /**
   * Discards the windows that this event cancels. Then closes those with an older event of the same
   * entity that this event must not overtake, apart from its own. If it ends its entity, the
   * entity's keys also forget their values.
   */
  public void closeOlder(SourceRules rules, Route route, Instant now) {
    Event event = route.event();
    route.cancels().forEach(cancelled -> cancelFor(cancelled.key(), event, now));
    if (!rules.mayCloseOthers(event)) {
      return;
    }
    List<WindowKey> holding =
        new ArrayList<>(store.holding(rules.name(), requireNonNull(event.entityId())));
    Set<WindowKey> ended = new LinkedHashSet<>();
    rules.keysEndedBy(event).forEach(affected -> ended.add(affected.key()));
    if (route instanceof Arrival arrival) {
      holding.remove(arrival.windowKey());
      ended.remove(arrival.windowKey());
    }
    holding.sort(Comparator.comparing(key -> window(key).heldSince()));
    for (WindowKey key : holding) {
      if (rules.named(key.rule()).filter(rule -> rule.cancelsWholeEntity(event)).isPresent()) {
        cancelFor(key, event, now);
      }
      if (store.state(key).window() == null) {
        continue;
      }
      boolean ends = rules.named(key.rule()).filter(rule -> rule.endsEntity(event)).isPresent();
      boolean edited = isFromFormerRules(rules, key);
      if (ends || edited) {
        ClosedBy why = ends ? ClosedBy.FLUSH_ON : ClosedBy.EDIT;
        Coalescer.Closed closed = Coalescer.closeAhead(store.state(key), why, event, now);
        store.crossed(key, edited ? closed.edge().inLaneOf(route) : closed.edge());
        store.put(key, closed.state());
      }
      if (ends) {
        ended.add(key);
      }
    }
    for (WindowKey key : ended) {
      KeyState state = store.state(key);
      // A window that is still open holds another entity's event, and the key is now that one's.
      if (state.window() == null) {
        Policy policy = rules.named(key.rule()).orElseThrow().policy();
        store.put(key, Coalescer.endEntity(state, policy, event, now));
      }
    }
  }

  /** Adds an event to its key. A caller of this must have called {@link #closeOlder} first. */
  public Outcome fold(Arrival arrival, Instant now) {
    WindowKey key = arrival.windowKey();
    Coalescer.Step step = Coalescer.accept(store.state(key), arrival, now);
    if (step.displaced() != null) {
      store.crossed(key, step.displaced());
    }
    if (step.outcome() == Outcome.HELD) {
      store.joined(arrival);
    }
    step.edges().forEach(edge -> store.crossed(key, edge));
    store.put(key, step.state());
    return step.outcome();
  }

  /** Closes a window whose deadline has come, or gives it a later one if it must wait. */
  public void expire(WindowKey key, Instant now) {
    KeyState state = store.state(key);
    Coalescer.postpone(state, now)
        .ifPresentOrElse(
            later -> store.put(key, later), () -> apply(key, Coalescer.expire(state, now)));
  }

  public void flush(WindowKey key, Instant now) {
    apply(key, Coalescer.flush(store.state(key), now));
  }

  /** Closes a window that its entity's newer events could no longer find after an edit. */
  public void closeForEdit(WindowKey key, Instant now) {
    apply(key, Coalescer.closeAhead(store.state(key), ClosedBy.EDIT, store.held(key), now));
  }

  public void cancel(WindowKey key, Instant now) {
    apply(key, Coalescer.cancel(store.state(key), now));
  }

  /**
   * In event time, a cancel that is older than the key's newest event does not undo that. A rank
   * adds microseconds to the newest event's time, so a millisecond's difference is tolerated.
   */
  private void cancelFor(WindowKey key, Event cancel, Instant now) {
    KeyState state = store.state(key);
    Instant time = cancel.occurredAt();
    boolean late =
        time != null && state.newest() != null && time.plusMillis(1).isBefore(state.newest());
    if (state.window() != null && !late) {
      apply(key, Coalescer.cancelFor(state, cancel, now));
    }
  }

  /** Whether a window opened before an edit, and the present rules would not have opened it. */
  private boolean isFromFormerRules(SourceRules rules, WindowKey key) {
    Window window = window(key);
    if (rules.editedAt() == null) {
      return false;
    }
    if (rules.named(key.rule()).filter(rule -> rule.policy().equals(window.policy())).isEmpty()) {
      return true;
    }
    return !window.heldSince().isAfter(rules.editedAt())
        && !(Route.of(store.held(key), rules.rules(), note -> {}) instanceof Arrival again
            && again.windowKey().equals(key));
  }

  private Window window(WindowKey key) {
    return requireNonNull(store.state(key).window());
  }

  private void apply(WindowKey key, Coalescer.Closed closed) {
    store.crossed(key, closed.edge());
    store.put(key, closed.state());
  }
}
