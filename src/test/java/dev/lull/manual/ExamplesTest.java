package dev.lull.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.source.mqtt.TestBroker;
import dev.lull.testing.Client;
import dev.lull.testing.Ports;
import dev.lull.testing.Receiver;
import dev.lull.testing.TestGateway;
import dev.lull.testing.TestPostgres;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each page of the manual opens with an example, and the example does what the page says. */
@Tag("slow")
class ExamplesTest {

  /** These are about the project, and have no configuration to show. */
  private static final List<Page> WITHOUT_EXAMPLE =
      List.of(Page.named("development"), Page.named("performance"));

  /** These need a stand-in, beside which another test runs the file that has their example. */
  private static final Map<Page, String> RUN_ELSEWHERE =
      Map.of(
          Page.named("google"), "config/examples/drive-edits.yaml",
          Page.named("home-assistant"), "config/examples/door-sensor.yaml",
          Page.named("postgres"), "docs/guides/postgres.md",
          Page.named("kafka"), "config/examples/kafka-doors.yaml",
          Page.named("http-poll"), "docs/guides/http-poll.md");

  private static final Page TUTORIAL = Page.named("tutorial");

  private static final Pattern NEEDS_GATEWAY =
      Pattern.compile("(?m)^\\$ (curl|lull (?!check|simulate|stream))");

  @TempDir Path folder;

  static Stream<Page> pagesWithATranscript() {
    return Page.all().stream()
        .filter(page -> !page.equals(TUTORIAL))
        .filter(page -> !WITHOUT_EXAMPLE.contains(page) && !RUN_ELSEWHERE.containsKey(page));
  }

  @ParameterizedTest
  @MethodSource("pagesWithATranscript")
  void aPageOpensWithATranscriptThatIsTrue(Page page) throws IOException {
    assertThat(page.opening().blocks("console"))
        .as("the transcripts that open %s", page)
        .hasSize(1);
    assertThat(page.blocks("console")).as("transcripts that are not run").hasSize(1);
    String console = page.blocks("console").get(0);
    String yaml = page.opening().firstBlock("yaml").orElse("");

    if (yaml.contains("mqtt://")) {
      try (TestBroker broker = TestBroker.start(folder)) {
        String port = "-p " + URI.create(broker.url()).getPort();
        runWithGateway(
            yaml, console, Map.of("mqtt://localhost:1883", broker.url(), "-p 1883", port));
      }
    } else if (NEEDS_GATEWAY.matcher(console).find()) {
      try (Receiver receiver = new Receiver()) {
        runWithGateway(yaml, console, Map.of("https://example.com", receiver.url()));
      }
    } else {
      Transcript transcript = new Transcript(folder, Map.of());
      transcript.write("config/lull.yaml", yaml);
      transcript.run(console);
    }
  }

  @Test
  void anExampleThatNeedsAStandInIsPartOfTheFileThatIsRunBesideIt() {
    RUN_ELSEWHERE.forEach(
        (page, file) ->
            assertThat(Page.read(Path.of(file)).text())
                .as("the example of %s", page)
                .contains(page.opening().firstBlock("yaml").orElseThrow()));
  }

  @Test
  void theReadmesFiveEditsComeOutAsOneEvent() throws IOException {
    Page readme = Page.read(Path.of("README.md"));
    String starter = Files.readString(Path.of("config/lull.yaml"));
    assertThat(starter).contains(readme.blocks("yaml").get(0).indent(6));

    // The test closes the window itself, so that a slow machine still finds the row.
    String yaml =
        starter.substring(starter.indexOf("\nsources:")).replace("window: 5s", "window: 1h");
    String[] commands = readme.blocks("sh").get(1).split("\n(?=bin/lull|curl)");
    assertThat(commands).hasSize(3);

    try (TestGateway gateway = TestGateway.start(yaml)) {
      Transcript transcript = transcriptFor(gateway.port(), Map.of());
      transcript.write(
          "config/lull.yaml", TestGateway.complete(yaml, gateway.port(), gateway.database()));

      transcript.run(commands[0], "");
      transcript.run(commands[1], readme.blocks("text").get(0));
      gateway.flushAll();
      transcript.run(commands[2], readme.blocks("json").get(0));
    }
  }

  @Test
  void everyStepOfTheTutorialIsTrue() throws IOException {
    runWithGateway(
        TUTORIAL.firstBlock("yaml").orElseThrow(),
        String.join("", TUTORIAL.blocks("console")),
        Map.of());
  }

  private void runWithGateway(String yaml, String console, Map<String, String> standIns)
      throws IOException {
    int port = Ports.free();
    Transcript transcript = transcriptFor(port, standIns);
    String local = transcript.local(yaml);
    try (TestGateway gateway =
        TestGateway.start(port, TestPostgres.newDatabase(), local, Map.of())) {
      transcript.write("config/lull.yaml", TestGateway.complete(local, port, gateway.database()));
      transcript.run(console);
    }
  }

  private Transcript transcriptFor(int port, Map<String, String> standIns) throws IOException {
    Map<String, String> addresses = new HashMap<>(standIns);
    addresses.put("localhost:8000", "127.0.0.1:" + port);
    Transcript transcript = new Transcript(folder, addresses);
    transcript.write("data/admin-token", Client.ADMIN_TOKEN);
    return transcript;
  }
}
