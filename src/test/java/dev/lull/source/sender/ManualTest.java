package dev.lull.source.sender;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.config.ConfigFile;
import dev.lull.server.Config;
import dev.lull.source.http.Handshake;
import dev.lull.source.http.Intake;
import dev.lull.source.http.RequestCheck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The manual's pages about senders say what the program does. */
class ManualTest {

  @Test
  void theExampleOfAnySenderPrintsWhatThePageShows() throws IOException {
    String page = Files.readString(Path.of("docs/any-sender.md"));
    Intake shop =
        Config.read(new ConfigFile("page", block(page, "yaml"), Map.of()))
            .sources()
            .get(0)
            .intake()
            .orElseThrow();

    RequestCheck result =
        RequestCheck.run(shop, block(page, "http").getBytes(UTF_8), List.of(), 1000);

    assertThat(result.lines()).isEqualTo(block(page, "text").lines().toList());
  }

  @Test
  void everyPresetAndEveryKeyIsInTheManual() throws IOException {
    assertThat(Files.readString(Path.of("docs/senders.md")))
        .contains(Presets.names().stream().map(name -> "| `" + name + "` |").toList());
    assertThat(Files.readString(Path.of("docs/any-sender.md")))
        .contains(
            IntakeReader.KEYS.and(Signing.KEYS).and(Handshake.KEYS).all().stream()
                .map(key -> "`" + key + "`")
                .toList());
  }

  private static String block(String page, String language) {
    int start = page.indexOf("```" + language + "\n") + language.length() + 4;
    return page.substring(start, page.indexOf("```", start));
  }
}
