package dev.lull.app.server;

import static dev.lull.testing.Client.each;
import static dev.lull.testing.Client.event;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.json.Json;
import dev.lull.testing.Client;
import dev.lull.testing.Receiver;
import dev.lull.testing.TestGateway;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tests share a gateway, which each first brings back to the same configuration. */
class ReloadTest {

  private static final String KEPT =
      """
      sources:
        kept: {type: http, auth: local, coalesce: {match: e, strategy: debounce, window: 1h}}
      """;

  @AutoClose private static TestGateway gateway;

  @BeforeAll
  static void start() {
    gateway = TestGateway.start(KEPT);
  }

  @BeforeEach
  void restore() {
    reload(KEPT);
  }

  @Test
  void sourcesComeAndGoWhileTheOthersWindowsCarryOn() {
    gateway.ingest("kept", event("held", 1));
    Json window = gateway.items("/pending?entity_id=held").get(0);

    assertThat(reload(KEPT + "  new: {type: http}")).isEqualTo("Reloaded: added sources.new.");
    gateway.ingest("new", event("k", 1));
    assertThat(reload(KEPT)).isEqualTo("Reloaded: removed sources.new.");

    assertThat(gateway.post("/ingest/new", event("k", 1)).status()).isEqualTo(404);
    assertThat(gateway.items("/pending?entity_id=held")).containsExactly(window);
  }

  @Test
  void anInvalidFileGivesItsErrorAndChangesNothing() {
    Client.Answer answer = gateway.reload(KEPT + "  good: {type: http}\n  bad: {type: htp}");

    assertThat(answer.status()).isEqualTo(400);
    assertThat(answer.detail()).contains("test.yaml:4", "htp");
    assertThat(gateway.post("/ingest/good", event("k", 1)).status()).isEqualTo(404);
    gateway.ingest("kept", event("k", 1));
  }

  @Test
  void aReloadThatTheDatabaseInterruptsFinishesByItself() {
    gateway.sql("ALTER TABLE sources ADD CONSTRAINT away CHECK (name <> 'later')");

    Client.Answer answer = gateway.reload(KEPT + "  later: {type: http}");
    gateway.sql("ALTER TABLE sources DROP CONSTRAINT away");

    assertThat(answer.status()).isEqualTo(503);
    assertThat(answer.detail()).contains("will be applied");
    Wait.until(() -> gateway.ingest("later", event("k", 1)));
  }

  @Test
  void aChangeOfTheServerNeedsARestartAndTheRestApplies() {
    String yaml =
        TestGateway.complete(KEPT + "  new: {type: http}", gateway.port(), gateway.database())
            .replace("server: {", "server: {max_body: 1kb, ");

    assertThat(each(gateway.reloadWhole(yaml).list("needs_restart"))).containsExactly("server");
    gateway.ingest("new", event("k".repeat(2000), 1));
    assertThat(gateway.reloadWhole(yaml).json().at("message").asText())
        .isEqualTo("Reloaded: no source or sink changed. The change of server needs a restart.");
  }

  @Test
  void aSecretInAFileIsReadAgain(@TempDir Path folder) throws IOException {
    Path secret = Files.writeString(folder.resolve("token"), "before\n");
    String yaml = KEPT + "  shut: {type: http, token: \"${file:" + secret + "}\"}";
    reload(yaml);
    gateway.ingest("shut?token=before", event("k", 1));

    Files.writeString(secret, "after\n");

    assertThat(reload(yaml)).isEqualTo("Reloaded: changed sources.shut.");
    gateway.ingest("shut?token=after", event("k", 2));
    assertThat(gateway.post("/ingest/shut?token=before", event("k", 3)).status()).isEqualTo(401);
  }

  @Test
  void underLoadNoRequestIsRefusedAndNoEventIsLost() {
    try (Receiver receiver = new Receiver()) {
      String yaml =
          KEPT
              + """
                busy: {type: http, coalesce: {match: e, strategy: debounce, window: %1$dms}}
              sinks:
                out: {type: webhook, url: "%2$s", sources: [busy], headers: {X-Round: "%1$d"}}
              """;
      reload(yaml.formatted(1, receiver.url()));
      AtomicBoolean sending = new AtomicBoolean(true);
      AtomicInteger sent = new AtomicInteger();
      Runnable sender =
          () -> {
            while (sending.get()) {
              gateway.ingest("busy", event("k" + sent.getAndIncrement(), 1));
            }
          };
      List<CompletableFuture<Void>> senders =
          IntStream.range(0, 4)
              .mapToObj(n -> CompletableFuture.runAsync(sender, task -> new Thread(task).start()))
              .toList();

      for (int round = 2; round < 10; round++) {
        int before = sent.get();
        Wait.until(
            () ->
                assertThat(sent.get() > before + 10 || senders.stream().anyMatch(Future::isDone))
                    .isTrue());
        assertThat(reload(yaml.formatted(round, receiver.url())))
            .isEqualTo("Reloaded: changed sources.busy, sinks.out.");
      }
      sending.set(false);
      senders.forEach(CompletableFuture::join);

      Wait.until(
          () ->
              assertThat(each(receiver.taken(), "entity_id").stream().distinct())
                  .hasSize(sent.get()));
    }
  }

  @Test
  void statusNamesWhatDiffersBetweenNodesUntilAllHaveReloaded() {
    try (TestGateway other = gateway.startAnother(KEPT)) {
      String longer = KEPT.replace("1h", "2h");
      reload(longer);
      Wait.until(() -> assertThat(differences(other)).containsExactly("sources.kept"));
      gateway.ingest("kept", event("both", 1));
      other.ingest("kept", event("both", 2));

      other.reload(longer);

      Wait.until(() -> assertThat(differences(gateway)).isEmpty());
      gateway.flushAll();
      assertThat(each(gateway.events("entity_id=both"), "data", "n")).last().isEqualTo("2");
    }
  }

  private static List<String> differences(Client node) {
    return each(node.admin("GET", "/status", "").list("differences"), "part");
  }

  private static String reload(String yaml) {
    Client.Answer answer = gateway.reload(yaml);
    assertThat(answer.status()).as(answer.body()).isEqualTo(200);
    return answer.json().at("message").asText();
  }
}
