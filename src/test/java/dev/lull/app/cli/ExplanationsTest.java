package dev.lull.app.cli;

import static dev.lull.testing.Client.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.testing.Client;
import dev.lull.testing.Receiver;
import dev.lull.testing.TestGateway;
import dev.lull.testing.Wait;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The commands say why something happened, and what an action will lead to. */
@Tag("slow")
class ExplanationsTest {

  @AutoClose private static final Receiver receiver = new Receiver();

  @AutoClose
  private static final TestGateway gateway =
      TestGateway.start(
          """
          sources:
            prices: {type: http, auth: local}
            numbered: {type: http, auth: local}
            ticker: {type: mock, interval: 1h}
            tickets:
              type: http
              auth: local
              coalesce:
                - {name: digest, match: ticket, strategy: batch, window: 1h}
                - {name: main, match: push, when: data.main, strategy: batch, window: 1h}
                - {name: tags, match: tag, strategy: batch, window: 1h}
          sinks:
            index: {type: webhook, url: '%s', sources: prices, max_retries: 1}
            deploy: {type: http_pull, auth: local, sources: tickets, match: release}
            picky: {type: http_pull, auth: local, sources: tickets, when: data.wanted}
          """
              .formatted(receiver.url()));

  @Test
  void retrySaysHowManyLettersANewerDeliveredEventHasOvertaken() {
    receiver.behave(call -> 400);
    gateway.ingest("prices", Client.event("sold", 13) + Client.event("unsold", 1));
    gateway.ingest("prices", Client.event("unsold", 2));
    Wait.until(() -> assertThat(gateway.items("/sinks/index/dead")).hasSize(3));
    receiver.behave(call -> 200);
    gateway.ingest("prices", Client.event("sold", 14));
    gateway.ingest("numbered", Client.event("unsold", 3));
    gateway.awaitDrained("index");
    String newest = gateway.items("/sinks/index/dead").get(0).at("event", "id").asText();

    assertThat(run("retry", "--sink", "index", "--all", "--dry-run"))
        .startsWith("That would queue 3 dead letters. For 1 of them, a newer event");
    assertThat(run("retry", "--sink", "index", newest)).isEqualTo("Queued 1 dead letter.\n");
    Wait.until(() -> assertThat(gateway.items("/sinks/index/dead")).hasSize(2));
    gateway.awaitDrained("index");
    assertThat(run("retry", "--sink", "index", "--all"))
        .startsWith("Queued 2 dead letters. For 2 of them, a newer event")
        .contains("supersede");
  }

  @Test
  void statusAndWhySayWhatKeptARuleFromHoldingAnEvent() {
    gateway.ingest(
        "tickets",
        json(
            """
            {'event_type':'ticket','event_id':'t1'}
            {'event_type':'push','event_id':'t2','entity_id':'wip'}
            {'event_type':'star','event_id':'t3'}
            """));

    assertThat(run("why", "t1")).contains("\"digest\"", "no entity_id", "key: \"\"");
    assertThat(run("why", "wip")).contains("\"main\"", "its when did not hold");
    assertThat(run("why", "t3")).contains("No rule's match fits");
    Wait.until(
        () ->
            assertThat(run("status"))
                .containsPattern("rule \"digest\".*no entity_id")
                .containsPattern("rule \"main\".*its when did not hold")
                .containsPattern("rule \"tags\".*other types: star, push, ticket")
                .containsPattern("sink \"deploy\".*other types: star, push, ticket")
                .containsPattern("sink \"picky\".*Check its when"));
  }

  @Test
  void whyTakesTheNumberThatItPrints() {
    gateway.ingest("numbered", json("{'event_type':'e','event_id':'n1'}"));
    String number = gateway.events("event_id=n1").get(0).at("id").asText();

    assertThat(run("why", number)).contains("released").isEqualTo(run("why", "n1"));
    assertThat(run("why", "#" + number)).isEqualTo(run("why", "n1"));
    assertThat(run("why", number, "--source", "prices")).contains("no record");
    assertThat(run("why", "#999999")).contains("no record");
  }

  @Test
  void resetSaysThatKnownIdsAreStillDuplicates() {
    assertThat(run("source", "reset", "ticker")).contains("dedupe_window", "lull replay");
  }

  private static String run(String... arguments) {
    StringWriter printed = new StringWriter();
    PrintWriter out = new PrintWriter(printed);
    Map<String, String> environment =
        Map.of("LULL_URL", gateway.url(), "LULL_ADMIN_TOKEN", Client.ADMIN_TOKEN);
    Main.run(new Terminal(InputStream.nullInputStream(), out, out, environment), arguments);
    return printed.toString();
  }
}
