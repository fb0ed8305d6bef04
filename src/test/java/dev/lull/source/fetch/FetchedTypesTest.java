package dev.lull.source.fetch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.app.server.Config;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.text.Patterns;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FetchedTypesTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          home_assistant, url: 'ws://ha', access_token: t, entity_ids: a | ha.state_changed | zone_update | home_assistant.zone_update
          gmail, token_file: t | gmail.message_updated | gmail.mesage_sent | gmail.message_sent
          google_drive, token_file: t | google.drive.* | file_updated | google.drive.file_updated
          google_calendar, token_file: t | *.rsvp_changed | google.calendar.event.update | google.calendar.event.updated
          mqtt, url: 'mqtt://b', topics: a | mqtt.* | message | mqtt.message
          http_poll, url: 'http://a' | http_poll.item | item | http_poll.item
          mock | mock.* | random_number | mock.random_number
          """)
  void aPatternIsHeldAgainstTheSourcesTypes(
      String source, String right, String wrong, String nearest) {
    assertThatCode(() -> read(source, right)).doesNotThrowAnyException();
    assertThatThrownBy(() -> read(source, wrong))
        .hasMessageContaining("did you mean \"" + nearest + "\"");
  }

  @ParameterizedTest
  @CsvSource({
    "ha.state_changed, home_assistant.entity_update, true",
    "ha.state_changed, ha.state_changed, true",
    "ha.state_changed, ha.call_service, false",
    "!ha.state_changed, home_assistant.zone_update, false",
    "gmail.message_updated, gmail.label_added, true"
  })
  void theTypeOfAPushAlsoMatchesWhatIsFetched(String pattern, String type, boolean matches) {
    assertThat(new Patterns(List.of(pattern)).matches(type)).isEqualTo(matches);
  }

  private static void read(String source, String match) {
    String yaml =
        "sources: {s: {type: %s, coalesce: [{match: '%s', strategy: debounce, window: 1s}]}}";
    Config.read(new ConfigFile("lull.yaml", yaml.formatted(source, match), Map.of()));
  }
}
