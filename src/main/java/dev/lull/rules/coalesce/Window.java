package dev.lull.rules.coalesce;

import dev.lull.rules.event.Event;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * An open window.
 *
 * @param firstSeenAt the time of its earliest event, in the rule's time
 * @param lastSeenAt the time of its latest event, in the rule's time
 * @param heldSince when the held event arrived, on the gateway's clock
 * @param size about how many bytes must be read to release the window
 * @param valueBefore the value that the key remembered when the window opened
 * @param zone the time zone of {@code not_during}, which the held event may have set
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
    @Nullable ZoneId zone,
    Summary summary,
    Contents contents) {

  /** An empty window that opens at {@code clock}, in the rule's time. */
  static Window open(Arrival arrival, Instant clock, Instant now, @Nullable String valueBefore) {
    Instant time = arrival.time(now);
    WindowTimer timer = WindowTimer.start(arrival, clock, now);
    return new Window(
        arrival.rule().policy(),
        timer,
        time,
        time,
        now,
        0,
        0,
        valueBefore,
        null,
        Summary.NONE,
        Contents.NONE);
  }

  /** Moves the key's clock to the event's time. A change restarts a debounce's quiet period. */
  Window advance(Arrival arrival, Instant now, boolean changed) {
    if (isWaiting()) {
      return this;
    }
    Instant time = arrival.time(now);
    boolean restarts = changed && policy.strategy() == Policy.Strategy.DEBOUNCE;
    return with((restarts ? timer.restartQuiet(arrival, time) : timer).at(time, now), heldSince);
  }

  /** Counts an event, which becomes the held one unless it is late. */
  Window add(Arrival arrival, Contents.@Nullable Part part, Instant now, boolean late) {
    Event event = arrival.event();
    Instant time = arrival.time(now);
    boolean holds = !late || isEmpty();
    Contents held = holds ? contents.holding(event) : contents;
    return new Window(
        policy,
        timer,
        isEmpty() ? time : Times.earlier(firstSeenAt, time),
        isEmpty() ? time : Times.later(lastSeenAt, time),
        holds ? now : heldSince,
        count + 1,
        part != null ? sizeWith(event, part) : holds ? event.size() : size,
        valueBefore,
        holds && policy.notDuring() != null ? arrival.zone() : zone,
        summary.plus(arrival.summary()),
        part != null ? held.plus(part) : held);
  }

  /** Under {@code first_and_rest}, takes the released first event out of what will follow. */
  Window withoutFirst(Event first) {
    return new Window(
        policy,
        timer,
        firstSeenAt,
        lastSeenAt,
        heldSince,
        count,
        policy.keepsParts() ? 0 : size,
        valueBefore,
        zone,
        Summary.NONE,
        Contents.NONE.holding(first));
  }

  /** How many events the window's closing stands for. */
  long restCount() {
    return policy.emit() == Policy.Emit.FIRST_AND_REST ? count - 1 : count;
  }

  /** Whether the window has no event yet, apart from a first one that has gone out for good. */
  boolean isEmpty() {
    return restCount() <= 0;
  }

  /** Whether closing the window releases an event, unless its value has reverted. */
  public boolean releasesOnClose() {
    return policy.emit() != Policy.Emit.FIRST && !isEmpty();
  }

  boolean isWaiting() {
    return timer.waitingFor() != null;
  }

  Window waitingUntil(Instant until, WaitingFor why) {
    return with(timer.waitingUntil(until, why), heldSince);
  }

  /** When the window closes if nothing else arrives, on the gateway's clock. */
  public Instant flushAt() {
    return timer.flushAt();
  }

  /** Whether an outage postpones the window, so that senders can catch up before it closes. */
  public boolean pauses() {
    return policy.remembersEvents() && !isWaiting();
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

  /**
   * The window after an outage that came after its latest event, but before a stage took that
   * event. Its timer may already allow for the outage, so a window on a value is not also paused.
   */
  public Window interruptedBy(Duration length, Instant end) {
    return pauses() && !policy.inEventTime()
        ? with(timer.restartedAt(end, policy), heldSince.plus(length))
        : pausedFor(length);
  }

  /** The window with the time that it had left before a stop of this length, if it pauses. */
  public Window pausedFor(Duration length) {
    return with(pauses() ? timer.pausedFor(length, policy) : timer, heldSince.plus(length));
  }

  public Window with(Contents other) {
    return new Window(
        policy,
        timer,
        firstSeenAt,
        lastSeenAt,
        heldSince,
        count,
        size,
        valueBefore,
        zone,
        summary,
        other);
  }

  /** When the window is due, in the rule's time. */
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

  /** Whether the window's parts and its summary stay within their size limits with this event. */
  boolean fits(Arrival arrival, Contents.@Nullable Part part) {
    return (part == null
            || policy.maxSize() == null
            || sizeWith(arrival.event(), part) <= policy.maxSize())
        && summary.bytes() + arrival.summary().bytes() <= Summary.MAX_BYTES;
  }

  boolean isFull() {
    return policy.maxCount() != null && count >= policy.maxCount();
  }

  private Window with(WindowTimer other, Instant since) {
    return new Window(
        policy,
        other,
        firstSeenAt,
        lastSeenAt,
        since,
        count,
        size,
        valueBefore,
        zone,
        summary,
        contents);
  }

  /** Counts each event's meta, since any of them may become the held event. */
  private int sizeWith(Event event, Contents.Part part) {
    return size + part.bytes() + event.meta().byteLength();
  }
}
