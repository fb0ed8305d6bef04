package dev.lull.support.text;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads instants and durations in the forms that people and senders write, and prints them. */
public final class Times {

  private static final Duration LONGEST = Duration.ofDays(36_500);

  private static final int MAX_LENGTH = 100;

  private static final Pattern TERM = Pattern.compile("\\G(\\d+\\.?\\d*|\\.\\d+) *([a-z]*)[ ,]*");

  /** A spreadsheet's count of days, or a date without dashes. */
  private static final Pattern DAY = Pattern.compile("\\d{5}(\\.\\d+)?|(19|20)\\d{6}");

  private Times() {}

  /**
   * ISO 8601, a mail or HTTP date, or a number since the epoch. It is UTC unless it names a zone.
   */
  public static Instant instant(String written) {
    return instant(written, ZoneOffset.UTC);
  }

  /** The same, in this zone unless the text names one. A time that occurs twice is the earlier. */
  public static Instant instant(String written, ZoneId zone) {
    String text = written.strip();
    try {
      if (text.length() <= MAX_LENGTH) {
        return Instants.parse(text, zone);
      }
    } catch (DateTimeException | ArithmeticException e) {
      // Reported below, as a text that is too long is.
    }
    throw new InvalidInputException(
        "\"%s\" is not a time; write ISO 8601 (2027-01-31T10:00:00Z), an HTTP date, or a number since the epoch"
            .formatted(Text.brief(text, 60)));
  }

  /**
   * The same for a sender's text, as opposed to its number. Digits that name a day there are
   * refused, since they would be read as a second of 1970.
   */
  public static Instant instantInText(String written, ZoneId zone) {
    Instant instant = instant(written, zone);
    if (DAY.matcher(written.strip()).matches()) {
      throw new InvalidInputException(
          "\"%s\" looks like a spreadsheet's number for a day; write the date as 2027-01-31"
              .formatted(written.strip()));
    }
    return instant;
  }

  public static ZoneId zone(String name) {
    try {
      return ZoneId.of(name.strip());
    } catch (DateTimeException e) {
      throw new InvalidInputException(
          "\"%s\" is not a time zone, such as Europe/Berlin or UTC"
              .formatted(Text.brief(name, 60)));
    }
  }

  /** Such as {@code 250ms}, {@code 1h 30m}, {@code 2 minutes}, {@code PT30S} or plain seconds. */
  public static Duration duration(String written) {
    String text = written.strip().toLowerCase(Locale.ROOT);
    try {
      Duration duration = text.startsWith("p") ? Duration.parse(text) : sumOfTerms(text);
      if (!duration.isNegative() && duration.compareTo(LONGEST) <= 0) {
        return duration.truncatedTo(ChronoUnit.MICROS);
      }
    } catch (DateTimeException | ArithmeticException e) {
      // Reported below, as a duration out of range is.
    }
    throw new InvalidInputException(
        "\"%s\" is not a duration; write it like 250ms, 30s, 5m, 1h 30m or 7d"
            .formatted(Text.brief(written, 60)));
  }

  /** Prints a duration as {@link #duration} reads it, to the millisecond. */
  public static String format(Duration duration) {
    StringJoiner terms = new StringJoiner(" ").setEmptyValue("0s");
    long[] amounts = {
      duration.toDays(),
      duration.toHoursPart(),
      duration.toMinutesPart(),
      duration.toSecondsPart(),
      duration.toMillisPart()
    };
    String[] units = {"d", "h", "m", "s", "ms"};
    for (int i = 0; i < amounts.length; i++) {
      if (amounts[i] != 0) {
        terms.add(amounts[i] + units[i]);
      }
    }
    return terms.toString();
  }

  public static Duration shorter(Duration a, Duration b) {
    return a.compareTo(b) < 0 ? a : b;
  }

  public static Instant earlier(Instant a, Instant b) {
    return a.isBefore(b) ? a : b;
  }

  public static Instant later(Instant a, Instant b) {
    return a.isAfter(b) ? a : b;
  }

  private static Duration sumOfTerms(String text) {
    if (text.length() > MAX_LENGTH) {
      throw new DateTimeException("too long");
    }
    Duration sum = Duration.ZERO;
    int end = 0;
    for (Matcher term = TERM.matcher(text); term.find(); end = term.end()) {
      boolean bareSeconds = term.group(1).equals(text);
      BigDecimal unit = BigDecimal.valueOf(millisPer(bareSeconds ? "s" : term.group(2)));
      BigDecimal micros = new BigDecimal(term.group(1)).multiply(unit).movePointRight(3);
      sum = sum.plus(micros.toBigInteger().longValueExact(), ChronoUnit.MICROS);
    }
    if (end == 0 || end < text.length()) {
      throw new DateTimeException(text);
    }
    return sum;
  }

  private static long millisPer(String unit) {
    return switch (unit) {
      case "ms", "msec", "millis", "millisecond", "milliseconds" -> 1;
      case "s", "sec", "secs", "second", "seconds" -> 1000;
      case "m", "min", "mins", "minute", "minutes" -> 60_000;
      case "h", "hr", "hrs", "hour", "hours" -> 3_600_000;
      case "d", "day", "days" -> 86_400_000;
      case "w", "week", "weeks" -> 604_800_000;
      default -> throw new DateTimeException(unit);
    };
  }
}
