package dev.lull.rules.time;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import org.jspecify.annotations.Nullable;

/** The times of a five-field cron expression, by the clocks of a time zone. */
public final class Schedule {

  private final String cron;
  private final ZoneId zone;
  private final ExecutionTime times;

  /** Caches the last answer, since every window that opens in an interval closes at its end. */
  private volatile Interval last = new Interval(Instant.MAX, Instant.MIN);

  private record Interval(Instant from, Instant next) {}

  public Schedule(String cron, ZoneId zone) {
    this.cron = cron.strip();
    this.zone = zone;
    try {
      this.times =
          ExecutionTime.forCron(
              new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX))
                  .parse(this.cron));
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(
          "expected five fields (minute, hour, day, month, weekday), as in \"0 9 * * MON-FRI\": "
              + e.getMessage());
    }
    next(Instant.EPOCH);
  }

  private Schedule(Schedule other, ZoneId zone) {
    this.cron = other.cron;
    this.zone = zone;
    this.times = other.times;
  }

  /** The same local times in another zone. */
  public Schedule in(ZoneId other) {
    return other.equals(zone) ? this : new Schedule(this, other);
  }

  public static ZoneId zoneNamed(String name) {
    try {
      return ZoneId.of(name.strip());
    } catch (DateTimeException e) {
      throw new InvalidInputException(
          "\"" + Text.brief(name, 60) + "\" is not a time zone, such as Europe/Berlin or UTC");
    }
  }

  public String cron() {
    return cron;
  }

  public ZoneId zone() {
    return zone;
  }

  /** The first scheduled time after this one. */
  public Instant next(Instant after) {
    Interval known = last;
    if (after.isBefore(known.from) || !after.isBefore(known.next)) {
      Instant next = after;
      for (LocalDateTime local = LocalDateTime.ofInstant(after, zone); !next.isAfter(after); ) {
        local = nextLocalTime(local);
        next = firstInstantOf(local);
      }
      known = new Interval(after, next);
      last = known;
    }
    return known.next;
  }

  /** Evaluates the cron expression in UTC, where every local time occurs exactly once. */
  private LocalDateTime nextLocalTime(LocalDateTime after) {
    return times
        .nextExecution(after.truncatedTo(ChronoUnit.MINUTES).atZone(ZoneOffset.UTC))
        .orElseThrow(() -> new InvalidInputException("\"" + cron + "\" never comes"))
        .toLocalDateTime();
  }

  /** A local time that a clock change skips maps to the change, and a repeated one to its first. */
  private Instant firstInstantOf(LocalDateTime local) {
    ZoneOffsetTransition change = zone.getRules().getTransition(local);
    return change != null && change.isGap() ? change.getInstant() : local.atZone(zone).toInstant();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Schedule schedule
        && cron.equals(schedule.cron)
        && zone.equals(schedule.zone);
  }

  @Override
  public int hashCode() {
    return cron.hashCode();
  }

  @Override
  public String toString() {
    return "at \"" + cron + "\" " + zone;
  }
}
