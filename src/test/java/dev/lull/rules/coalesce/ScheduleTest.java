package dev.lull.rules.coalesce;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.rules.time.Schedule;
import dev.lull.testing.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScheduleTest {

  // In Berlin, 02:00 is skipped on 28 March 2027 and repeated on 31 October. 1 January is a Friday.
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 9 * * 1-5 | 01-01T08:59:59+01:00 | 01-01T09:00+01:00 01-04T09:00+01:00
          0 9 * * MON-FRI | 01-01T09:00+01:00 | 01-04T09:00+01:00 01-05T09:00+01:00
          0 9 * * sat,sun | 01-01T00:00+01:00 | 01-02T09:00+01:00 01-03T09:00+01:00 01-09T09:00+01:00
          0 9 * * SAT-SUN | 01-01T00:00+01:00 | 01-02T09:00+01:00 01-03T09:00+01:00 01-09T09:00+01:00
          0 9 * * * | 03-27T08:00+01:00 | 03-27T09:00+01:00 03-28T09:00+02:00
          30 2 * * * | 03-27T03:00+01:00 | 03-28T03:00+02:00 03-29T02:30+02:00
          */30 * * * * | 03-28T01:20+01:00 | 03-28T01:30+01:00 03-28T03:00+02:00 03-28T03:30+02:00
          30 2 * * * | 10-30T03:00+02:00 | 10-31T02:30+02:00 11-01T02:30+01:00
          30 2 * * * | 10-31T02:10+01:00 | 11-01T02:30+01:00
          0 0 31 * * | 01-31T00:00+01:00 | 03-31T00:00+02:00 05-31T00:00+02:00
          """)
  void comesOnceAtEachOfItsTimes(String cron, String after, String times) {
    Schedule schedule = new Schedule(cron, ZoneId.of("Europe/Berlin"));
    List<Instant> expected = Stream.of(times.split(" ")).map(ScheduleTest::in2027).toList();

    assertThat(Stream.iterate(in2027(after), schedule::next).skip(1).limit(expected.size()))
        .containsExactlyElementsOf(expected);
  }

  @Test
  void randomSchedulesComeWhenTryingEachHourSays() {
    Random random = new Random(1);
    for (int round = 0; round < 600; round++) {
      Field hour = Field.of(random, 0, 23);
      Field day = Field.of(random, 1, 28);
      Field month = Field.of(random, 1, 12);
      Field weekday = Field.of(random, 0, 7);
      String cron = String.join(" ", "15", hour.text, day.text, month.text, weekday.text);
      LocalDateTime after = LocalDateTime.of(2027, 1, 1, 0, 15).plusHours(random.nextInt(9000));

      LocalDateTime next = after.plusHours(1);
      while (!(hour.has.test(next.getHour())
          && month.has.test(next.getMonthValue())
          && isDay(next, day, weekday))) {
        next = next.plusHours(1);
      }

      assertThat(new Schedule(cron, ZoneOffset.UTC).next(after.toInstant(ZoneOffset.UTC)))
          .as("%s after %s", cron, after)
          .isEqualTo(next.toInstant(ZoneOffset.UTC));
    }
  }

  @Test
  void aTimeThatWasMissedInAnOutageIsDueAfterIt() {
    Rule rule = Timeline.rules("strategy: batch, schedule: 0 9 * * *, timezone: UTC").get(0);
    Arrival arrival = (Arrival) Route.of(Timeline.events("0:A").get(0), List.of(rule), note -> {});
    Window window = Coalescer.accept(KeyState.NEW, arrival, Timeline.ZERO).state().window();

    assertThat(window.pausedFor(Duration.ofHours(12)).flushAt()).isEqualTo("2020-01-01T09:00:00Z");
  }

  /** Where both are given, either is enough. Sunday is 0 and 7. */
  private static boolean isDay(LocalDateTime time, Field day, Field weekday) {
    int number = time.getDayOfWeek().getValue();
    boolean byDate = day.has.test(time.getDayOfMonth());
    boolean byWeekday = weekday.has.test(number) || weekday.has.test(number % 7);
    return (day.text.equals("*") || weekday.text.equals("*"))
        ? byDate && byWeekday
        : byDate || byWeekday;
  }

  private record Field(String text, IntPredicate has) {
    static Field of(Random random, int least, int most) {
      int low = least + random.nextInt(most - least);
      int high = low + 1 + random.nextInt(most - low);
      return switch (random.nextInt(7)) {
        case 0 -> new Field("" + high, n -> n == high);
        case 1 -> new Field(low + "," + high, n -> n == low || n == high);
        case 2 -> new Field(low + "-" + high, n -> n >= low && n <= high);
        case 3 ->
            new Field(low + "-" + high + "/2", n -> n >= low && n <= high && (n - low) % 2 == 0);
        case 4 -> new Field("*/3", n -> (n - least) % 3 == 0);
        default -> new Field("*", n -> true);
      };
    }
  }

  private static Instant in2027(String time) {
    return OffsetDateTime.parse("2027-" + time).toInstant();
  }
}
