package dev.lull.event;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.expression.Template;
import dev.lull.json.Json;
import dev.lull.json.JsonReader;
import dev.lull.testing.Client;
import dev.lull.text.Patterns;
import dev.lull.text.Times;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SmallLanguagesTest {

  private static final Json ROOT =
      JsonReader.parse(
          Client.json(
              "{'id':7,'entity_id':'d1','data':{'n':600.00,'a-b':'x','list':[{'text':'one'},{'text':'two'}]}}"));

  @ParameterizedTest
  @CsvSource({
    "*, '', true",
    "a.*, a.b.c, true",
    "*.updated, x.y.updated, true",
    "a*b*c, a.b.b.c, true",
    "a.b, aXb, false",
    "a*a, a, false",
    "a.*, a, false",
    "a?[b], a?[b], true",
    "A*, a, false"
  })
  void patterns(String glob, String type, boolean matches) {
    assertThat(new Patterns(List.of(glob)).matches(type)).isEqualTo(matches);
  }

  @ParameterizedTest
  @CsvSource({
    "250ms, PT0.25S",
    "1h 30m, PT90M",
    "1h30m, PT90M",
    "1.5h, PT90M",
    "2 Minutes, PT2M",
    "7d, P7D",
    "PT30S, PT30S",
    "90, PT90S",
    "0, PT0S",
    "0.5, PT0.5S"
  })
  void durations(String text, Duration expected) {
    assertThat(Times.duration(text)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-5s", "1h 30", "5 months", "s", "PT-1S", "99999999999999999999d"})
  void notDurations(String text) {
    assertThatThrownBy(() -> Times.duration(text)).hasMessageContaining("is not a duration");
  }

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
        "2027-01-01 10:00:00 UTC",
        "2027-01-01t10:00:00z",
        "20270101T100000Z",
        "20270101T1100+01",
        "1798797600",
        "1798797600000",
        "1798797600.0",
        "1.7987976E9"
      })
  void instants(String text) {
    assertThat(Times.instant(text)).isEqualTo("2027-01-01T10:00:00Z");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"01/02/2027", "2027-02-30T00:00:00Z", "1798797600000000", "true", "20270101T"})
  void notInstants(String text) {
    assertThatThrownBy(() -> Times.instant(text)).hasMessageContaining("is not a time");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          `#root.data.n` => 600.00
          `#root.data.missing` => null
          $root.entity_id => "\\"d1\\""
          $root.data.list.0 => "{\\"text\\":\\"one\\"}"
          Paid #root.data.n for #root.data.a-b#root.data.missing. => "Paid 600.00 for x."
          `#root.data.list.*.text` => "one\\ntwo"
          /tmp/#root.entity_id.json => "/tmp/d1.json"
          $rooted #roots => "$rooted #roots"
          """)
  void templates(String template, String json) {
    assertThat(new Template(template).value(ROOT)).hasToString(json);
  }

  @Test
  void aTemplateCannotNameWhatNoEnvelopeHas() {
    assertThatThrownBy(() -> new Template("#root.dta.x"))
        .hasMessageContaining("did you mean \"data\"");
  }
}
