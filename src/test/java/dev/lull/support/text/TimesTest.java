package dev.lull.support.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimesTest {

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2027-01-01T10:00:00Z",
        "2027-01-01 10:00:00",
        "2027-01-01T10:00",
        "2027-01-01T11:00:00.000+01:00",
        "2027-01-01T15:30:00+0530",
        "2027-01-01 12:00:00+02",
        "2027-01-01 05:00:00 -0500",
        "2027-01-01T04:00:00-6:00",
        "2027-01-01 10:00:00 UTC",
        "2027-01-01 10:00:00 +0000 UTC",
        "2027-01-01t10:00:00z",
        "2027-01-01T10:00:00,000000000123Z",
        "20270101T100000Z",
        "20270101T10:00:00",
        "20270101T1100+01",
        "Fri, 01 Jan 2027 10:00:00 GMT",
        "Fri,  1 Jan 2027 11:00:00 +0100 (CET)",
        "1 jan 2027 10:00 UT",
        "Fri, 1 Jan 2027 05:00:00 EST",
        "Fri, 1 Jan 2027 3:00:00 PDT",
        "Fri, 01 Jan 2027 11:00:00 CET",
        "Fri, 01 Jan 2027 12:00:00 CEST",
        "Fri, 01 Jan 27 10:00:00 GMT",
        "Friday, 1 January 2027 19:00 JST",
        "Friday, 01-Jan-27 10:00:00 GMT",
        "Fri Jan  1 10:00:00 2027",
        "1798797600",
        "1798797600000",
        "1798797600000000",
        "1798797600000000000",
        "1798797600.0",
        "1.7987976E9"
      })
  void instants(String text) {
    assertThat(Times.instant(text)).isEqualTo("2027-01-01T10:00:00Z");
  }

  @ParameterizedTest
  @CsvSource({
    "2027-01-01, 2027-01-01T00:00:00Z",
    "2027-01-01T10:00:00.123456789Z, 2027-01-01T10:00:00.123456Z",
    "1798797600123456789, 2027-01-01T10:00:00.123456Z",
    "2027-12-31T23:58:59.5Z, 2027-12-31T23:58:59.500Z",
    "2027-12-31t23:58:59.5z, 2027-12-31T23:58:59.500Z",
    "-1, 1969-12-31T23:59:59Z"
  })
  void anInstantIsKeptToTheMicrosecond(String text, String instant) {
    assertThat(Times.instant(text)).isEqualTo(instant);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "01/02/2027",
        "2027-02-30T00:00:00Z",
        "2027-0101",
        "2027-0101T10:00:00Z",
        "202701-01T10:00:00Z",
        "2027-01-01-05",
        "2027-01-01T10:00:00+19:00",
        "2027-01-01T10:00:00+01:00 UTC",
        "Mon, 01 Jan 2027 10:00:00 GMT",
        "Fri, 01 Jan 2027 10:00:00 IST",
        "9e30",
        "true",
        "20270101T"
      })
  void notInstants(String text) {
    assertThatThrownBy(() -> Times.instant(text)).hasMessageContaining("is not a time");
  }

  @ParameterizedTest
  @CsvSource({
    "250ms, PT0.25S",
    "1h 30m, PT1H30M",
    "1.5h, PT1H30M",
    "2 minutes, PT2M",
    "7d, PT168H",
    "PT30S, PT30S",
    "45, PT45S"
  })
  void durations(String text, Duration expected) {
    assertThat(Times.duration(text)).isEqualTo(expected);
    assertThat(Times.duration(Times.format(expected))).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-5s", "1h 30", "5 months", "s", "PT-1S", "99999999999999999999d"})
  void notDurations(String text) {
    assertThatThrownBy(() -> Times.duration(text)).hasMessageContaining("is not a duration");
  }

  @Test
  void aLongTextIsRefusedUnread() {
    String digits = "1".repeat(5_000_000);

    assertThatThrownBy(() -> Times.duration(digits)).hasMessageContaining("is not a duration");
    assertThatThrownBy(() -> Times.instant(digits)).hasMessageContaining("is not a time");
  }
}
