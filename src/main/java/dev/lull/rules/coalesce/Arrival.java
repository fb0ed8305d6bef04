package dev.lull.rules.coalesce;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.event.Event;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An event bound for the window of its key, with all that its rule's expressions gave.
 *
 * @param window the quiet period, or the batch's length, if this event starts one
 * @param value in comparable form; null if the rule has none
 * @param uniqueValue likewise, of {@code unique_by}
 * @param flush whether its rule's {@code flush_when} holds
 * @param rank orders events of equal time
 */
public record Arrival(
    Rule rule,
    Event event,
    WindowKey windowKey,
    Duration window,
    @Nullable String value,
    @Nullable String uniqueValue,
    boolean flush,
    int rank)
    implements Route {

  /** A time further ahead would make every later event of its key late. */
  private static final Duration MAX_AHEAD = Duration.ofHours(1);

  public String key() {
    return windowKey.key();
  }

  public UUID keyId() {
    return windowKey.id();
  }

  @Override
  public String ruleName() {
    return rule.name();
  }

  @Override
  public Route at(Instant now) {
    return time(now).isAfter(now.plus(MAX_AHEAD))
        ? new Reject(
            event, rule.name(), "occurred_at " + event.occurredAt() + " is more than an hour ahead")
        : this;
  }

  /** When it happened, in its rule's time. */
  Instant time(Instant now) {
    return inEventTime() ? requireNonNull(event.occurredAt()) : now;
  }

  /** Its place among its key's events: its time, moved a microsecond for each step of rank. */
  Instant place(Instant now) {
    return inEventTime() ? time(now).plus(rank, ChronoUnit.MICROS) : now;
  }

  /** The end of a quiet period or a batch that it starts at this time. */
  Instant quietAfter(Instant start) {
    Schedule schedule = rule.policy().schedule();
    return schedule == null ? start.plus(window) : schedule.next(start);
  }

  private boolean inEventTime() {
    return rule.policy().time() == Policy.TimeMode.EVENT;
  }
}
