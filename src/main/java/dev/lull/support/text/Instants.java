package dev.lull.support.text;

import static java.time.temporal.ChronoField.HOUR_OF_DAY;
import static java.time.temporal.ChronoField.NANO_OF_SECOND;
import static java.time.temporal.ChronoField.OFFSET_SECONDS;
import static java.time.temporal.ChronoField.YEAR;
import static java.util.stream.Collectors.toMap;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The forms in which senders write an instant. */
final class Instants {

  private static final Instant EARLIEST = Instant.parse("0001-01-01T00:00:00Z");
  private static final Instant LATEST = Instant.parse("9999-12-31T23:59:59Z");

  /** A number this large is taken in the next finer unit: as seconds it would be the year 5138. */
  private static final BigDecimal NEXT_UNIT = BigDecimal.valueOf(100_000_000_000L);

  private static final Pattern EPOCH =
      Pattern.compile("-?\\d{1,20}(\\.\\d{1,20})?([eE]\\+?\\d{1,2})?");

  private static final Pattern USUAL =
      Pattern.compile("\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(?:\\.\\d{1,9})?Z");

  private Instants() {}

  /** Gives the instant to the microsecond, which is what PostgreSQL keeps. */
  static Instant parse(String text, ZoneId zone) {
    Instant instant =
        USUAL.matcher(text).matches()
            ? Instant.parse(text)
            : EPOCH.matcher(text).matches() ? sinceEpoch(text) : Calendar.parse(text, zone);
    if (instant.isBefore(EARLIEST) || instant.isAfter(LATEST)) {
      throw new DateTimeException(text);
    }
    return instant.truncatedTo(ChronoUnit.MICROS);
  }

  private static Instant sinceEpoch(String text) {
    BigDecimal seconds = new BigDecimal(text);
    for (int finer = 0; finer < 3 && seconds.abs().compareTo(NEXT_UNIT) >= 0; finer++) {
      seconds = seconds.movePointLeft(3);
    }
    return Instant.EPOCH.plus(
        seconds.movePointRight(6).toBigInteger().longValueExact(), ChronoUnit.MICROS);
  }

  /** The formats have a class of their own, so that they are built only once one is needed. */
  private static final class Calendar {

    /**
     * The zone names of RFC 2822, and those that feeds use and that the tz database gives only one
     * meaning. IST has three.
     */
    private static final Map<String, String> ZONES =
        Stream.of(
                ("GMT+0 UTC+0 UT+0 EST-5 EDT-4 CST-6 CDT-5 MST-7 MDT-6 PST-8 PDT-7 AKST-9 AKDT-8 HST-10"
                        + " WET+0 WEST+1 BST+1 CET+1 CEST+2 MET+1 MEST+2 EET+2 EEST+3 MSK+3 SAST+2"
                        + " HKT+8 JST+9 KST+9 AWST+8 ACST+9:30 ACDT+10:30 AEST+10 AEDT+11"
                        + " NZST+12 NZDT+13")
                    .split(" "))
            .map(zone -> zone.split("(?=[-+])"))
            .collect(toMap(zone -> zone[0], zone -> zone[1]));

    private static final Pattern LAST_WORD = Pattern.compile("[a-zA-Z]+$");

    private static final DateTimeFormatter EXTENDED = iso("-MM-dd");
    private static final DateTimeFormatter BASIC = iso("MMdd");
    private static final DateTimeFormatter MAIL =
        zoned(
            format()
                .appendPattern("[EEEE,][EEE,][ ]d [MMMM][MMM] ")
                .appendValueReduced(YEAR, 2, 4, 1950)
                .appendPattern(" H:mm[:ss]"));
    private static final DateTimeFormatter OLD_HTTP =
        zoned(
            format()
                .appendPattern("EEEE, dd-MMM-")
                .appendValueReduced(YEAR, 2, 4, 1970)
                .appendPattern(" HH:mm:ss"));
    private static final DateTimeFormatter ASCTIME =
        zoned(format().appendPattern("EEE MMM d HH:mm:ss ").appendValue(YEAR, 4));

    private static final Pattern BEYOND_NANOS = Pattern.compile("(?<=\\.\\d{9})\\d+");

    static Instant parse(String text, ZoneId zone) {
      TemporalAccessor time = fields(text);
      return time.isSupported(OFFSET_SECONDS)
          ? Instant.from(time)
          : LocalDateTime.from(time).atZone(zone).toInstant();
    }

    private static TemporalAccessor fields(String text) {
      if (text.length() > 8 && text.chars().limit(4).allMatch(Character::isDigit)) {
        // A formatter has no way to say "one of these", or to skip digits.
        char[] plain = BEYOND_NANOS.matcher(text.replace(',', '.')).replaceFirst("").toCharArray();
        if (plain.length > 10 && plain[10] == ' ') {
          plain[10] = 'T';
        }
        return (plain[4] == '-' ? EXTENDED : BASIC).parse(new String(plain));
      }
      String plain = text.replaceFirst("\\([^()]*\\)$", "").strip().replaceAll("\\s+", " ");
      plain = LAST_WORD.matcher(plain).replaceFirst(word -> offsetOf(word.group()));
      DateTimeFormatter format =
          plain.matches("\\w+, \\d+-.*") ? OLD_HTTP : plain.matches("\\p{L}+ .*") ? ASCTIME : MAIL;
      return format.parse(plain);
    }

    private static DateTimeFormatter iso(String monthAndDay) {
      DateTimeFormatterBuilder time =
          format()
              .appendValue(YEAR, 4)
              .appendPattern(monthAndDay + "['T'HH[:]mm[[:]ss")
              .appendFraction(NANO_OF_SECOND, 0, 9, true)
              .appendPattern("][ ]");
      return strict(
          offset(time)
              .appendPattern("[[ ]")
              .appendText(OFFSET_SECONDS, Map.of(0L, "UTC"))
              .appendPattern("]]")
              .parseDefaulting(HOUR_OF_DAY, 0));
    }

    private static DateTimeFormatter zoned(DateTimeFormatterBuilder time) {
      return strict(offset(time.appendPattern("[ ]['GMT']['UTC']['UT']")));
    }

    private static String offsetOf(String zone) {
      return ZONES.getOrDefault(zone.toUpperCase(Locale.ROOT), zone);
    }

    /** Leniency lets one pattern take Z, +02, +0530, +05:30 and -6:00. */
    private static DateTimeFormatterBuilder offset(DateTimeFormatterBuilder time) {
      return time.optionalStart()
          .parseLenient()
          .appendOffset("+H", "Z")
          .parseStrict()
          .optionalEnd();
    }

    private static DateTimeFormatterBuilder format() {
      return new DateTimeFormatterBuilder().parseCaseInsensitive();
    }

    private static DateTimeFormatter strict(DateTimeFormatterBuilder format) {
      return format.toFormatter(Locale.US).withResolverStyle(ResolverStyle.STRICT);
    }
  }
}
