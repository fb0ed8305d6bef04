package dev.lull.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.json.Json;
import dev.lull.testing.Client;
import dev.lull.testing.Receiver;
import dev.lull.testing.SseReader;
import dev.lull.testing.TestGateway;
import dev.lull.testing.Wait;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Races between two gateways on one database. */
@Tag("slow")
class TwoNodesTest {

  private static final String CONFIG =
      """
      sources:
        s:
          type: http
          coalesce: {match: e, strategy: batch, window: 3ms, aggregation: collect}
      sinks:
        inbox: {type: http_pull}
        live: {type: sse}
      """;

  @Test
  void racingUpdatesAndPromotersLoseNothingAndIdsAppearInOrder() {
    try (TestGateway one = TestGateway.start(CONFIG);
        TestGateway two = one.startAnother(CONFIG);
        SseReader cursor = new SseReader(two, "/live/")) {
      cursor.awaitFrames(1);
      ExecutorService senders = Executors.newFixedThreadPool(8);
      IntStream.range(0, 1200)
          .mapToObj(
              n -> {
                // Each event goes to both nodes at about the same time.
                String body =
                    Client.json(
                        "{'event_type':'e','entity_id':'k%d','event_id':%d,'data':%d}",
                        n / 2 % 3, n / 2, n / 2);
                return CompletableFuture.runAsync(
                    () -> (n % 2 == 0 ? one : two).ingest("s", body), senders);
              })
          .toList()
          .forEach(CompletableFuture::join);
      senders.shutdown();
      Wait.until(() -> assertThat(one.items("/pending")).isEmpty());

      List<Json> stored = one.events("");
      assertThat(stored.stream().flatMap(event -> event.at("data").elements()).map(Json::toString))
          .containsExactlyInAnyOrderElementsOf(
              IntStream.range(0, 600).mapToObj(String::valueOf).toList());
      assertThat(cursor.awaitMessages(stored.size())).isEqualTo(stored);

      Client.Answer batch = one.get("/inbox/extract");
      assertThat(batch.list("events")).isEqualTo(stored);
      assertThat(
              two.post("/inbox/mark-processed?batch_id=" + batch.json().at("batch_id"), "")
                  .json()
                  .at("marked_count"))
          .hasToString("" + stored.size());
    }
  }

  @Test
  void aRollingRestartThatAddsASinkLosesNothingAndIsNoOutage() {
    try (Receiver old = new Receiver();
        Receiver added = new Receiver()) {
      String before =
          "sources: {s: {type: http}}\nsinks:\n  old: {type: webhook, url: '" + old.url() + "'}\n";
      String after = before + "  added: {type: webhook, url: '" + added.url() + "'}\n";
      TestGateway first = TestGateway.start(before);
      first.ingest("s", Client.event("k", 1));
      try (TestGateway second = first.startAnother(after)) {
        // The old node knows nothing of the new sink.
        first.ingest("s", Client.event("k", 2));
        first.close();
        second.ingest("s", Client.event("k", 3));

        assertThat(Client.each(old.awaitTaken(3), "data", "n")).containsExactly("1", "2", "3");
        assertThat(Client.each(added.awaitTaken(2), "data", "n")).containsExactly("2", "3");
        assertThat(second.sql("SELECT downtime_micros FROM gateway")).containsExactly("0");
      }
    }
  }

  @Test
  void aRollingRestartThatWidensAFilterLosesNothing() {
    try (Receiver receiver = new Receiver()) {
      String config =
          "sources: {a: {type: http}, b: {type: http}}\nsinks: {out: {type: webhook, url: '"
              + receiver.url()
              + "', sources: [%s]}}";
      try (TestGateway old = TestGateway.start(config.formatted("a"));
          TestGateway next = old.startAnother(config.formatted("a, b"))) {
        next.ingest("b", Client.event("k", 1));
        old.ingest("a", Client.event("k", 2));

        assertThat(Client.each(receiver.awaitTaken(2), "data", "n"))
            .containsExactlyInAnyOrder("1", "2");
      }
    }
  }

  @Test
  void everyNodeCountsTheSameOpenWindows() {
    String config = CONFIG.replace("3ms", "1h");
    try (TestGateway one = TestGateway.start(config);
        TestGateway two = one.startAnother(config)) {
      one.ingest("s", Client.event("a", 1) + Client.event("b", 1));
      two.ingest("s", Client.event("b", 2) + Client.event("c", 1));

      assertThat(List.of(one, two))
          .allMatch(node -> node.metric("lull_open_windows{rule=\"e\",source=\"s\"}") == 3);
    }
  }
}
