package dev.lull.rules.coalesce;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.event.Event;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Applies the rules to a store of windows. The gateway, {@code simulate} and the stream all do so
 * here.
 */
public final class Windows {

  private final WindowStore store;

  public Windows(WindowStore store) {
    this.store = store;
  }

  /** Takes an event that is no duplicate. If it has passed, the caller releases it next. */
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
   * Closes the other windows that hold an older event of its entity, which it must not overtake.
   */
  public void closeOlder(SourceRules rules, Route route, Instant now) {
    Event event = route.event();
    if (!rules.mayCloseOthers(event)) {
      return;
    }
    List<WindowKey> others =
        new ArrayList<>(store.holding(rules.name(), requireNonNull(event.entityId())));
    if (route instanceof Arrival arrival) {
      others.remove(arrival.windowKey());
    }
    others.sort(Comparator.comparing(key -> window(key).heldSince()));
    for (WindowKey key : others) {
      if (rules.endsWindowsOf(key.rule(), event)) {
        apply(key, Coalescer.cutShort(store.state(key), ClosedBy.FLUSH_ON, event, now));
      } else if (isLeftOver(rules, key)) {
        apply(key, Coalescer.cutShort(store.state(key), ClosedBy.EDIT, event, now));
      }
    }
  }

  /** The second half of {@link #accept}, for a caller that does the first elsewhere. */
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

  /** Closes a window whose deadline has come. */
  public void expire(WindowKey key) {
    apply(key, Coalescer.expire(store.state(key)));
  }

  public void flush(WindowKey key, Instant now) {
    apply(key, Coalescer.flush(store.state(key), now));
  }

  /** Closes a window that an edit has put out of the reach of its entity's newer events. */
  public void closeForEdit(WindowKey key, Instant now) {
    apply(key, Coalescer.cutShort(store.state(key), ClosedBy.EDIT, store.held(key), now));
  }

  public void cancel(WindowKey key, Instant now) {
    apply(key, Coalescer.cancel(store.state(key), now));
  }

  /** Whether a window is from before an edit, and its event would not go there now. */
  private boolean isLeftOver(SourceRules rules, WindowKey key) {
    Window window = window(key);
    if (rules.editedAt() == null) {
      return false;
    }
    if (!rules.has(key.rule(), window.policy())) {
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
