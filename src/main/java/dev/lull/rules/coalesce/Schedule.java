package dev.lull.rules.coalesce;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import dev.lull.support.text.InvalidInputException;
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

  /** Every window that opens in this stretch closes at its end, so it is worked out once. */
  private volatile Stretch last = new Stretch(Instant.MAX, Instant.MIN);

  private record Stretch(Instant from, Instant next) {}

  Schedule(String cron, ZoneId zone) {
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

  String cron() {
    return cron;
  }

  ZoneId zone() {
    return zone;
  }

  /** The first time after this one. */
  Instant next(Instant after) {
    Stretch known = last;
    if (after.isBefore(known.from) || !after.isBefore(known.next)) {
      Instant next = after;
      for (LocalDateTime wall = LocalDateTime.ofInstant(after, zone); !next.isAfter(after); ) {
        wall = nextOnTheWall(wall);
        next = firstInstantOf(wall);
      }
      known = new Stretch(after, next);
      last = known;
    }
    return known.next;
  }

  /** In a zone without clock changes, so that every time comes exactly once. */
  private LocalDateTime nextOnTheWall(LocalDateTime after) {
    return times
        .nextExecution(after.truncatedTo(ChronoUnit.MINUTES).atZone(ZoneOffset.UTC))
        .orElseThrow(() -> new InvalidInputException("\"" + cron + "\" never comes"))
        .toLocalDateTime();
  }

  /** A time that the clocks skip comes as they do so. One that they repeat comes the first time. */
  private Instant firstInstantOf(LocalDateTime wall) {
    ZoneOffsetTransition change = zone.getRules().getTransition(wall);
    return change != null && change.isGap() ? change.getInstant() : wall.atZone(zone).toInstant();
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
