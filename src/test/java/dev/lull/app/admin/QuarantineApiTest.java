package dev.lull.app.admin;

import static dev.lull.testing.Client.each;
import static dev.lull.testing.Client.event;
import static dev.lull.testing.Client.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.json.Json;
import dev.lull.testing.TestGateway;
import java.util.List;
import org.junit.jupiter.api.Test;

class QuarantineApiTest {

  @Test
  void quarantinedWindowsAreListedAndCanBeRetriedOrDiscarded() {
    try (TestGateway gateway =
        TestGateway.start(
            "sources: {s: {type: http, coalesce: {name: all, match: e, strategy: batch, window: 1h, aggregation: collect}}}")) {
      for (String entity : List.of("a", "b", "c")) {
        gateway.ingest("s", event(entity, 1) + event(entity, 2));
        // The rows that the pipeline leaves when it sets a window aside.
        gateway.sql(
            """
            WITH moved AS (DELETE FROM pending_events RETURNING *)
            INSERT INTO quarantined_windows SELECT '%s', clock_timestamp(), 'out of memory', * FROM moved
            """
                .formatted(gateway.items("/pending").get(0).at("id").asText()));
      }

      Json page = gateway.admin("GET", "/quarantined?limit=2", "").json();
      List<Json> windows = page.at("items").elements().toList();
      assertThat(each(windows, "entity_id")).containsExactly("a", "b");
      assertThat(windows.get(0).toString())
          .contains(json("'source':'s','rule':'all'"), json("'count':2"), "out of memory");
      assertThat(each(gateway.items("/quarantined?after=" + page.at("next").asText()), "entity_id"))
          .containsExactly("c");
      assertThat(gateway.admin("POST", "/quarantined/discard", "{}").status()).isEqualTo(400);

      String first = json("{'ids':[%s]}", windows.get(0).at("id"));
      assertThat(gateway.admin("POST", "/quarantined/discard", first).body())
          .isEqualTo(json("{'count':1}"));
      assertThat(gateway.admin("POST", "/quarantined/retry", first).body())
          .isEqualTo(json("{'count':0}"));
      assertThat(gateway.admin("POST", "/quarantined/retry", json("{'all':true}")).body())
          .isEqualTo(json("{'count':2}"));

      assertThat(gateway.items("/quarantined")).isEmpty();
      assertThat(gateway.events(""))
          .map(event -> event.at("entity_id").asText() + event.at("data"))
          .containsExactlyInAnyOrder(json("b[{'n':1},{'n':2}]"), json("c[{'n':1},{'n':2}]"));
    }
  }
}
