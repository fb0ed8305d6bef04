package dev.lull.source.health;

import static dev.lull.testing.Client.event;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.source.poll.FakeApi;
import dev.lull.testing.Receiver;
import dev.lull.testing.TestGateway;
import dev.lull.testing.Wait;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class HealthSourceTest {

  private static final String CONFIG =
      """
      sources:
        app: {type: http}
        held: {type: http, coalesce: [{name: hold, match: "*", strategy: debounce, window: 1h}]}
        feed: {type: http_poll, url: "%1$s"}
        health: {type: health}
      sinks:
        out: {type: webhook, sources: [app], url: "%2$s", max_retries: 1000, retry_interval: 10ms}
        pager: {type: webhook, sources: [health], url: "%2$s", max_retries: 1000, retry_interval: 10ms}
        picky: {type: webhook, sources: [app], url: "%3$s", max_retries: 2, retry_interval: 10ms}
        alerts: {type: webhook, sources: [health], url: "%3$s", max_retries: 2, retry_interval: 10ms}
      """;

  private static final String EARLIER_CONFIG =
      """
      sources: {app: {type: http}}
      sinks: {removed: {type: webhook, url: "%s", max_retries: 1000, retry_interval: 10ms}}
      """;

  @Test
  void twoNodesReportEachTroubleOnceAndNoneThatTheReportsThemselvesMeet() {
    try (FakeApi api = new FakeApi();
        Receiver out = new Receiver().behave(call -> 500);
        Receiver picky = new Receiver().behave(call -> 400);
        TestGateway one = TestGateway.start(EARLIER_CONFIG.formatted(out.url()));
        TestGateway two =
            replaceFailingSink(one, CONFIG.formatted(api.url("/"), out.url(), picky.url()))) {
      Wait.until(() -> assertThat(reports(one)).containsExactly("lull.source.failing source:feed"));
      one.ingest("app", event("k", "\"private\""));
      one.ingest("held", event("stuck", 1));
      one.quarantine("stuck");
      Wait.until(
          () ->
              assertThat(
                      one.sql(
                          "SELECT 1 FROM dead_letters JOIN sinks ON id = sink_id WHERE name = 'picky'"))
                  .hasSize(1));
      Wait.until(
          () -> {
            // This spares the test the seconds for which a sink must have been failing.
            one.sql("UPDATE sinks SET failing_since = failing_since - interval '5 seconds'");
            assertThat(reports(one)).contains("lull.sink.down sink:out");
          });

      out.behave(call -> 200);
      api.serve("/", "{}");
      picky.behave(call -> 200);
      two.ingest("app", event("k", 2));
      two.admin("POST", "/sources/feed/poll", "");

      Wait.until(
          () ->
              assertThat(reports(one))
                  .containsExactlyInAnyOrder(
                      "lull.source.failing source:feed",
                      "lull.sink.dead_letters sink:picky",
                      "lull.window.quarantined source:held",
                      "lull.sink.down sink:out",
                      "lull.sink.recovered sink:out",
                      "lull.source.recovered source:feed"));
      assertThat(one.events("source=health").toString()).doesNotContain("private", "stuck");
    }
  }

  /** Lets a node's sink fail twice, takes it out of the file, and starts a second node. */
  private static TestGateway replaceFailingSink(TestGateway node, String config) {
    node.ingest("app", event("early", 0));
    Wait.until(() -> assertThat(node.sql("SELECT 1 FROM failed_attempts")).hasSizeGreaterThan(1));
    node.reload(config);
    return node.startAnother(config);
  }

  private static List<String> reports(TestGateway gateway) {
    return gateway.events("source=health").stream()
        .map(event -> event.at("event_type").asText() + " " + event.at("entity_id").asText())
        .toList();
  }
}
