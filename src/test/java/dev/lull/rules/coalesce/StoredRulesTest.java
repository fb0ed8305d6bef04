package dev.lull.rules.coalesce;

import static dev.lull.testing.Client.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.json.Json;
import dev.lull.testing.Client;
import dev.lull.testing.TestGateway;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a running gateway adds to summaries, limits and cancels: its API, restarts and erasure. */
@Tag("slow")
class StoredRulesTest {

  private static final String YAML =
      """
      sources:
        limited: {type: http, coalesce: {match: e, strategy: debounce, window: 0, limit: {count: 1, per: 1h}, cancel_on: stop}}
        brief: {type: http, coalesce: {match: e, strategy: debounce, window: 50ms, limit: {count: 1, per: 700ms}}}
        shared:
          type: http
          coalesce: {match: e, strategy: batch, window: 1h, key: "", summarize: {n: {sum: data.n}, who: {distinct: entity_id}}}
      """;

  @Test
  void theyHoldThroughARestartAndAnErasure() {
    TestGateway first = TestGateway.start(YAML);
    try (first) {
      first.ingest("limited", Client.event("a", 1));
      first.ingest("shared", Client.event("ann", 1));
      first.ingest("shared", Client.event("bob", 2));
      first.flushAll();
      first.ingest("shared", Client.event("ann", 3));
      first.ingest("shared", Client.event("bob", 4));
    }
    try (TestGateway gateway = first.startAnother(YAML)) {
      gateway.ingest("limited", Client.event("a", 2));
      Json window = gateway.items("/pending?source=limited").get(0);
      assertThat(window.at("waiting_for").asText()).isEqualTo("limit");
      assertThat(Instant.parse(window.at("flush_at").asText()))
          .isAfter(Instant.now().plusSeconds(3000));
      assertThat(
              gateway
                  .admin("GET", "/pending/" + window.at("id").asText(), "")
                  .json()
                  .at("releases"))
          .hasToString("true");
      gateway.ingest("limited", json("{'event_type':'stop','entity_id':'a'}"));
      assertThat(gateway.items("/pending?source=limited")).isEmpty();
      assertThat(Client.each(gateway.events("source=limited"), "event_type"))
          .containsExactly("e", "stop");

      gateway.ingest("brief", Client.event("a", 1));
      gateway.awaitEvents("source=brief", 1);
      gateway.ingest("brief", Client.event("a", 2));
      List<String> causes =
          Client.each(gateway.awaitEvents("source=brief", 2), "source", "closed_by");
      assertThat(causes).containsOnly("quiet");

      assertThat(
              gateway
                  .admin("POST", "/erase", json("{'source':'shared','entity_id':'ann'}"))
                  .status())
          .isEqualTo(200);
      gateway.ingest("shared", Client.event("eve", 5));
      gateway.flushAll();
      assertThat(Client.each(gateway.events("source=shared"), "meta", "summary"))
          .containsExactly(json("{'n':3,'who':[]}"), json("{'n':12,'who':['eve']}"));
    }
  }
}
