package dev.lull.rules.coalesce;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.event.Event;
import dev.lull.rules.time.Schedule;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An event that a rule has taken, with the results of the rule's expressions.
 *
 * @param window the quiet period, or the batch's length, if this event starts one
 * @param value the result of {@code value} in comparable form, or null if the rule has none
 * @param uniqueValue the result of {@code unique_by} in the same form
 * @param zone the result of {@code timezone}, or UTC if the rule has none
 * @param flush whether its rule's {@code flush_when} holds
 * @param endsEntity whether its type matches its rule's {@code flush_on}
 * @param rank orders events of equal time
 * @param isStaged whether a stage took it from another source
 */
public record Arrival(
    Rule rule,
    Event event,
    WindowKey windowKey,
    Duration window,
    @Nullable String value,
    @Nullable String uniqueValue,
    Summary summary,
    ZoneId zone,
    boolean flush,
    boolean endsEntity,
    int rank,
    boolean isStaged,
    List<AffectedKey> cancels)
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
    return isTooFarAhead(time(now), now)
        ? new Reject(
            event, rule.name(), "occurred_at " + event.occurredAt() + " is more than an hour ahead")
        : this;
  }

  @Override
  public String laneKey() {
    return rule.policy().laneKey(key(), event.entityId());
  }

  static boolean isTooFarAhead(Instant time, Instant now) {
    return time.isAfter(now.plus(MAX_AHEAD));
  }

  /** When the event happened, in its rule's time. */
  Instant time(Instant now) {
    return inEventTime() ? requireNonNull(event.occurredAt()) : now;
  }

  /** The time that orders a key's events: each step of rank moves it by a microsecond. */
  Instant rankedTime(Instant now) {
    return inEventTime() ? time(now).plus(rank, ChronoUnit.MICROS) : now;
  }

  /** When a quiet period or a batch ends that this event starts at the given time. */
  Instant quietAfter(Instant start) {
    Schedule schedule = rule.policy().schedule();
    return schedule == null ? start.plus(window) : schedule.in(zone).next(start);
  }

  private boolean inEventTime() {
    return rule.policy().inEventTime();
  }
}
