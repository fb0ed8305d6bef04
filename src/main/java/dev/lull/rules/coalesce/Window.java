package dev.lull.rules.coalesce;

import dev.lull.rules.event.Event;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An open window.
 *
 * @param firstSeenAt the time of its earliest event, in the rule's time
 * @param lastSeenAt the time of its latest event, in the rule's time
 * @param heldSince when the held event arrived, on the gateway's clock
 * @param size about how many bytes must be read to release the window
 * @param valueBefore the value that the key remembered when the window opened
 */
public record Window(
    Policy policy,
    WindowTimer timer,
    Instant firstSeenAt,
    Instant lastSeenAt,
    Instant heldSince,
    long count,
    int size,
    @Nullable String valueBefore,
    Contents contents) {

  /** An empty window that opens at {@code clock}, in the rule's time. */
  static Window open(Arrival arrival, Instant clock, Instant now, @Nullable String valueBefore) {
    Instant time = arrival.time(now);
    WindowTimer timer = WindowTimer.start(arrival, clock, now);
    return new Window(
        arrival.rule().policy(), timer, time, time, now, 0, 0, valueBefore, Contents.NONE);
  }

  /** Moves the key's clock to the event's time. A change restarts a debounce's quiet period. */
  Window advance(Arrival arrival, Instant now, boolean changed) {
    Instant time = arrival.time(now);
    boolean restarts = changed && policy.strategy() == Policy.Strategy.DEBOUNCE;
    return with((restarts ? timer.restartQuiet(arrival, time) : timer).at(time, now), heldSince);
  }

  /** Counts an event, which becomes the held one unless it is late. */
  Window add(Event event, Contents.@Nullable Part part, Instant time, Instant now, boolean late) {
    boolean holds = !late || count == 0;
    Contents held = holds ? contents.holding(event) : contents;
    return new Window(
        policy,
        timer,
        Times.earlier(firstSeenAt, time),
        Times.later(lastSeenAt, time),
        holds ? now : heldSince,
        count + 1,
        part != null ? sizeWith(event, part) : holds ? event.size() : size,
        valueBefore,
        part != null ? held.plus(part) : held);
  }

  /** When the window closes if nothing else arrives, on the gateway's clock. */
  public Instant flushAt() {
    return timer.flushAt();
  }

  /** Whether an outage postpones the window, so that senders can catch up before it closes. */
  public boolean pauses() {
    return policy.remembers();
  }

  /**
   * The window after an outage that ended at {@code end}. A window on a value starts afresh, since
   * nobody knows whether the value held meanwhile. One in event time keeps the time it had left.
   */
  public Window afterOutage(Duration length, Instant end) {
    Window paused = pausedFor(length);
    boolean afresh =
        pauses() && !policy.inEventTime() && timer.restarts() < WindowTimer.MAX_RESTARTS;
    return afresh ? paused.with(paused.timer.restartedAt(end, policy), paused.heldSince) : paused;
  }

  /** The window with the time that it had left before a stop of this length, if it pauses. */
  public Window pausedFor(Duration length) {
    return with(pauses() ? timer.pausedFor(length, policy) : timer, heldSince.plus(length));
  }

  public Window with(Contents other) {
    return new Window(
        policy, timer, firstSeenAt, lastSeenAt, heldSince, count, size, valueBefore, other);
  }

  /** When the window closes, in the rule's time. */
  Instant deadline() {
    return timer.deadline();
  }

  /**
   * Whether the deadline has come, by {@code time} in the rule's time or by the gateway's clock.
   */
  boolean isDue(Instant time, Instant now) {
    return !now.isBefore(flushAt()) || !time.isBefore(deadline());
  }

  /** The setting that gave the window its deadline. */
  ClosedBy deadlineCause() {
    if (policy.strategy() == Policy.Strategy.BATCH) {
      return policy.schedule() == null ? ClosedBy.WINDOW : ClosedBy.SCHEDULE;
    }
    return deadline().equals(timer.quietAt()) ? ClosedBy.QUIET : ClosedBy.MAX_WAIT;
  }

  /** Whether a merging or collecting window stays within its size limit with this event. */
  boolean fits(Event event, Contents.@Nullable Part part) {
    return part == null || policy.maxSize() == null || sizeWith(event, part) <= policy.maxSize();
  }

  boolean isFull() {
    return policy.maxCount() != null && count >= policy.maxCount();
  }

  private Window with(WindowTimer other, Instant since) {
    return new Window(
        policy, other, firstSeenAt, lastSeenAt, since, count, size, valueBefore, contents);
  }

  /** Counts each event's meta, since any of them may become the held event. */
  private int sizeWith(Event event, Contents.Part part) {
    return size + part.bytes() + event.meta().byteLength();
  }
}
