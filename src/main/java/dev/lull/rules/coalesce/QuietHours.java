package dev.lull.rules.coalesce;

import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Times;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A rule's {@code not_during}: the minutes of the local week in which no window closes on time.
 *
 * @param spans as they were written, such as "22:00-07:00", "sat,sun" or "mon-fri 12:00-13:00"
 * @param minutes a bit for each minute from Monday 00:00, which is set if the minute is quiet
 */
public record QuietHours(List<String> spans, BitSet minutes) {

  private static final int DAY = 24 * 60;
  private static final int WEEK = 7 * DAY;
  private static final Pattern SPAN =
      Pattern.compile("([a-z][a-z, -]*)?(?:(\\d\\d?):([0-5]\\d) ?- ?(\\d\\d?):([0-5]\\d))?");

  static QuietHours of(List<String> spans) {
    BitSet minutes = new BitSet(WEEK);
    spans.forEach(span -> add(span, minutes));
    if (minutes.cardinality() == WEEK) {
      throw new InvalidInputException("covers the whole week, so no window could ever close");
    }
    return new QuietHours(spans, minutes);
  }

  /** The first time from this one on at which the clocks of the zone show no quiet minute. */
  Instant nextAllowed(Instant from, ZoneId zone) {
    Instant time = from;
    while (true) {
      ZonedDateTime local = time.atZone(zone);
      int minute =
          (local.getDayOfWeek().getValue() - 1) * DAY + local.getHour() * 60 + local.getMinute();
      if (!minutes.get(minute)) {
        return time;
      }
      // The span's end is this far off unless the clocks change first, which takes another look.
      Instant end =
          time.truncatedTo(ChronoUnit.MINUTES)
              .plus(minutes.nextClearBit(minute) - minute, ChronoUnit.MINUTES);
      ZoneOffsetTransition change = zone.getRules().nextTransition(time);
      time = change == null ? end : Times.earlier(end, change.getInstant());
    }
  }

  /** The longest that a window can have to wait, with two hours more for a clock change. */
  Duration longest() {
    int longest = 0;
    int run = 0;
    for (int minute = 0; minute < 2 * WEEK; minute++) {
      run = minutes.get(minute % WEEK) ? run + 1 : 0;
      longest = Math.max(longest, run);
    }
    return Duration.ofMinutes(longest).plusHours(2);
  }

  /** A span that passes midnight belongs to the day on which it begins. */
  private static void add(String span, BitSet minutes) {
    Matcher parts = SPAN.matcher(span.strip().toLowerCase(Locale.ROOT).replace('–', '-'));
    if (span.isBlank() || !parts.matches()) {
      throw unreadable(span);
    }
    int start = parts.group(2) == null ? 0 : minute(parts.group(2), parts.group(3));
    int end = parts.group(2) == null ? DAY : minute(parts.group(4), parts.group(5));
    if (start >= DAY || end > DAY || start == end) {
      throw unreadable(span);
    }
    int length = end > start ? end - start : end + DAY - start;
    for (String range : (parts.group(1) == null ? "mon-sun" : parts.group(1)).split(",", -1)) {
      String[] ends = range.split("-", 2);
      int first = day(ends[0], span);
      int last = first + Math.floorMod(day(ends[ends.length - 1], span) - first, 7);
      for (int day = first; day <= last; day++) {
        IntStream.range(day * DAY + start, day * DAY + start + length)
            .forEach(minute -> minutes.set(minute % WEEK));
      }
    }
  }

  private static int minute(String hour, String minute) {
    return Integer.parseInt(hour) * 60 + Integer.parseInt(minute);
  }

  private static int day(String written, String span) {
    String name = written.strip().toUpperCase(Locale.ROOT);
    return Stream.of(DayOfWeek.values())
            .filter(day -> name.length() >= 3 && day.name().startsWith(name))
            .findFirst()
            .orElseThrow(() -> unreadable(span))
            .getValue()
        - 1;
  }

  private static InvalidInputException unreadable(String span) {
    return new InvalidInputException(
        "\""
            + span
            + "\" is not a span of time; write it like \"22:00-07:00\", \"sat,sun\" or \"mon-fri 12:00-13:00\"");
  }
}
