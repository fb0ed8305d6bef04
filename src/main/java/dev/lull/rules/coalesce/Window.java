package dev.lull.rules.coalesce;

import dev.lull.rules.event.Event;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An open window. {@code flushAt} and {@code heldSince} are on the gateway's clock; the other
 * instants are in the rule's time, which may be the events' own.
 *
 * @param quietAt when the quiet period, or the batch, ends
 * @param capAt when {@code max_wait} ends
 * @param flushAt when the window closes if nothing else arrives
 * @param heldSince when the held event arrived
 * @param size what releasing the window has to read
 * @param valueBefore the value that the key remembered when the window opened
 */
public record Window(
    Policy policy,
    Instant quietAt,
    @Nullable Instant capAt,
    Instant flushAt,
    Instant firstSeenAt,
    Instant lastSeenAt,
    Instant heldSince,
    long count,
    int size,
    @Nullable String valueBefore,
    Contents contents) {

  /** A window that opens at {@code clock} and holds nothing yet. */
  static Window open(Arrival arrival, Instant clock, Instant now, @Nullable String valueBefore) {
    Policy policy = arrival.rule().policy();
    Instant time = arrival.time(now);
    Instant quietAt = arrival.quietAfter(clock);
    Instant capAt = policy.maxWait() == null ? null : clock.plus(policy.maxWait());
    return new Window(
        policy,
        quietAt,
        capAt,
        now.plus(Duration.between(clock, capAt == null ? quietAt : Times.earlier(quietAt, capAt))),
        time,
        time,
        now,
        0,
        0,
        valueBefore,
        Contents.NONE);
  }

  /** Moves the key's clock to the event's time, from where it runs on at wall speed. */
  Window advance(Arrival arrival, Instant now, boolean changed) {
    Instant time = arrival.time(now);
    boolean restarts = changed && policy.strategy() == Policy.Strategy.DEBOUNCE;
    Instant quiet = restarts ? arrival.quietAfter(time) : quietAt;
    Instant flush = now.plus(Duration.between(time, deadline(quiet)));
    return new Window(
        policy,
        quiet,
        capAt,
        flush,
        firstSeenAt,
        lastSeenAt,
        heldSince,
        count,
        size,
        valueBefore,
        contents);
  }

  /** Counts an event, which becomes the held one unless it is late. */
  Window add(Event event, Contents.@Nullable Part part, Instant time, Instant now, boolean late) {
    boolean holds = !late || count == 0;
    Contents held = holds ? contents.holding(event) : contents;
    return new Window(
        policy,
        quietAt,
        capAt,
        flushAt,
        Times.earlier(firstSeenAt, time),
        Times.later(lastSeenAt, time),
        holds ? now : heldSince,
        count + 1,
        part != null ? sizeWith(event, part) : holds ? event.size() : size,
        valueBefore,
        part != null ? held.plus(part) : held);
  }

  /** Whether an outage stops its clock, so that senders can catch up before it closes. */
  public boolean pauses() {
    return policy.remembers();
  }

  /** The same window once no node has run for this long. */
  public Window afterOutage(Duration outage) {
    Duration own = pauses() ? outage : Duration.ZERO;
    Duration rules = policy.time() == Policy.TimeMode.EVENT ? Duration.ZERO : own;
    return new Window(
        policy,
        quietAt.plus(rules),
        capAt == null ? null : capAt.plus(rules),
        flushAt.plus(own),
        firstSeenAt,
        lastSeenAt,
        heldSince.plus(outage),
        count,
        size,
        valueBefore,
        contents);
  }

  public Window with(Contents other) {
    return new Window(
        policy,
        quietAt,
        capAt,
        flushAt,
        firstSeenAt,
        lastSeenAt,
        heldSince,
        count,
        size,
        valueBefore,
        other);
  }

  /** When it closes, in the rule's time. */
  Instant deadline() {
    return deadline(quietAt);
  }

  boolean isDue(Instant time, Instant now) {
    return !now.isBefore(flushAt) || !time.isBefore(deadline());
  }

  /** What its deadline is the end of. */
  ClosedBy endsBy() {
    if (policy.strategy() == Policy.Strategy.BATCH) {
      return policy.schedule() == null ? ClosedBy.WINDOW : ClosedBy.SCHEDULE;
    }
    return deadline().equals(quietAt) ? ClosedBy.QUIET : ClosedBy.MAX_WAIT;
  }

  boolean hasRoomFor(Event event, Contents.@Nullable Part part) {
    return part == null || policy.maxSize() == null || sizeWith(event, part) <= policy.maxSize();
  }

  boolean isFull() {
    return policy.maxCount() != null && count >= policy.maxCount();
  }

  private Instant deadline(Instant quiet) {
    return capAt == null ? quiet : Times.earlier(quiet, capAt);
  }

  /** Any event's meta may be the one that goes out. */
  private int sizeWith(Event event, Contents.Part part) {
    return size + part.bytes() + event.meta().byteLength();
  }
}
