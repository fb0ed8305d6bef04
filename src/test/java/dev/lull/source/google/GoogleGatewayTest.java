package dev.lull.source.google;

import static dev.lull.source.google.standin.DriveStandIn.BOB;
import static dev.lull.source.google.standin.DriveStandIn.DOC;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.rules.event.Event;
import dev.lull.source.google.standin.GoogleStandIn;
import dev.lull.source.google.standin.Refusal;
import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import dev.lull.testing.Receiver;
import dev.lull.testing.TestGateway;
import dev.lull.testing.TestPostgres;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Google sources in whole gateways, on a real database. */
@Tag("slow")
class GoogleGatewayTest {

  private final GoogleStandIn google = new GoogleStandIn();
  private final Receiver receiver = new Receiver();
  private Path token;

  @BeforeEach
  void writeToken(@TempDir Path folder) {
    token = google.writeToken(folder.resolve("token.json"), "all");
  }

  @AfterEach
  void stop() {
    receiver.close();
    google.close();
  }

  @Test
  void fortyEditsAreOneMessage() throws IOException {
    google.drive.createText("plan", DOC, "Draft");
    try (TestGateway gateway = example("drive-edits")) {
      poll(gateway, "google_drive");
      for (int edit = 1; edit <= 40; edit++) {
        google.drive.edit("plan", "Draft " + edit);
        google.drive.set("plan", "name", "The plan", "lastModifyingUser", BOB);
        if (edit % 10 == 0) {
          poll(gateway, "google_drive");
        }
      }
      assertThat(gateway.events("")).isEmpty();

      assertThat(messages(gateway)).containsExactly("Bob edited The plan");
      assertThat(gateway.events("").get(0).at("meta", "coalesced_count").asLong()).isEqualTo(4);
    }
  }

  @Test
  void anHoursMailIsOneMessageAndARevokedTokenShowsInStatus() throws IOException {
    try (TestGateway gateway = example("mail-digest")) {
      poll(gateway, "gmail");
      google.gmail.add("a", "Lunch?", "Bob <bob@example.com>", "INBOX");
      google.gmail.add("b", "Your receipt", "noreply@example.com", "INBOX");
      google.gmail.add("c", "Sale", "shop@example.com", "CATEGORY_PROMOTIONS");
      poll(gateway, "gmail");

      google.tokens.revokeAll();
      google.gmail.add("d", "Minutes", "eve@example.com", "INBOX");
      gateway.admin("POST", "/sources/gmail/poll", "");
      Wait.until(
          () ->
              assertThat(gateway.admin("GET", "/status", "").body())
                  .contains("invalid_grant", "lull google auth"));
      google.writeToken(token, "gmail");
      poll(gateway, "gmail");

      assertThat(messages(gateway))
          .containsExactly("2 new:\nbob@example.com: Lunch?\neve@example.com: Minutes");
    }
  }

  @Test
  void sourcesMoveToAnotherNodeInTheMiddleOfAPoll() {
    String yaml = Story.config(google, token, "10m");
    List<List<Story.Chapter>> stories =
        Arrays.stream(Story.values()).map(story -> story.chapters(google)).toList();
    List<String> expected = new ArrayList<>();
    stories.forEach(chapters -> chapters.get(0).changes().run());
    TestGateway node = TestGateway.start(yaml);
    try {
      pollAll(node);
      for (int chapter = 1; chapter < 3; chapter++) {
        for (List<Story.Chapter> chapters : stories) {
          chapters.get(chapter).changes().run();
          expected.addAll(chapters.get(chapter).events());
        }
        try (TestGateway former = node) {
          node = former.startAnother(yaml);
          stopEachAfter(4, former);
        }
        google.mend();
        pollAll(node);
        assertThat(told(node)).containsExactlyInAnyOrderElementsOf(expected);
      }
    } finally {
      node.close();
    }
  }

  /** Lets each source make so many requests of a poll, and no more. */
  private void stopEachAfter(int requests, TestGateway gateway) {
    Map<String, AtomicInteger> made =
        Map.of(
            "drive",
            new AtomicInteger(),
            "gmail",
            new AtomicInteger(),
            "calendar",
            new AtomicInteger());
    google.before(
        call -> {
          if (made.get(call.path().split("/", -1)[1]).incrementAndGet() > requests) {
            throw new Refusal(503, "backendError", "Backend Error");
          }
        });
    for (Story story : Story.values()) {
      gateway.admin("POST", "/sources/" + Text.word(story) + "/poll", "");
    }
    Wait.until(() -> assertThat(made.values()).allMatch(count -> count.get() >= requests));
  }

  private TestGateway example(String name) throws IOException {
    String yaml =
        Files.readString(Path.of("config/examples", name + ".yaml"))
            .replace("    token_file:", "    api_url: " + google.url() + "\n    token_file:");
    return TestGateway.start(
        TestPostgres.newDatabase(),
        yaml,
        Map.of("GOOGLE_TOKEN_FILE", token.toString(), "CHAT_URL", receiver.url()));
  }

  private List<String> messages(TestGateway gateway) {
    gateway.flushAll();
    gateway.awaitDrained("chat");
    return receiver.taken().stream().map(body -> body.at("text").asText()).toList();
  }

  private static List<String> told(TestGateway gateway) {
    return Story.told(
        gateway.events("").stream()
            .map(
                json ->
                    new Event(
                        "",
                        json.at("event_type").asText(),
                        json.at("entity_id").asText(),
                        null,
                        json.at("data"),
                        Json.EMPTY_OBJECT))
            .toList());
  }

  private static void pollAll(TestGateway gateway) {
    poll(gateway, Arrays.stream(Story.values()).map(Text::word).toArray(String[]::new));
  }

  /** Waits for a poll of each source that began after this call. */
  private static void poll(TestGateway gateway, String... sources) {
    for (String source : sources) {
      gateway.admin("POST", "/sources/" + source + "/poll", "");
    }
    Wait.until(
        () ->
            assertThat(
                    gateway.sql(
                        "SELECT source FROM fetchers WHERE state = 'polling' AND polls_served = polls_asked"))
                .contains(sources));
  }
}
