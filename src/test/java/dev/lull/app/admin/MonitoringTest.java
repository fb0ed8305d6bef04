package dev.lull.app.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.testing.Client;
import dev.lull.testing.Ports;
import dev.lull.testing.Program;
import dev.lull.testing.TestGateway;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** The metrics, the dashboard and the alert rules, against a real Prometheus. */
@Tag("slow")
class MonitoringTest {

  @TempDir Path folder;

  @Test
  void everyShippedQueryFindsData() throws IOException {
    String promtool = Program.require("promtool");
    String prometheus = Program.require("prometheus");
    try (TestGateway gateway =
        TestGateway.start(
            """
            sources:
              s: {type: mock, interval: 20ms, coalesce: {match: "*", strategy: batch, window: 50ms}}
              t: {type: http, watch: {name: w, match: e, strategy: silence, window: 1h, release_as: quiet}}
            sinks:
              inbox: {type: http_pull}
            """)) {
      gateway.post("/ingest/t", "{}");
      Files.writeString(folder.resolve("metrics.txt"), gateway.get("/metrics").body());
      Files.copy(Path.of("config/prometheus/alerts.yml"), folder.resolve("alerts.yml"));
      Files.writeString(
          folder.resolve("prometheus.yml"),
          Files.readString(Path.of("config/prometheus/prometheus.yml"))
              .replace("15s", "250ms")
              .replace("lull:8000", "127.0.0.1:" + gateway.port()));
      Program checks =
          new Program(
              folder,
              "sh",
              "-c",
              "$0 check metrics < metrics.txt && $0 check config prometheus.yml",
              promtool);
      assertThat(checks.awaitExit()).as(checks.output()).isZero();

      Client api = new Client(Ports.free());
      try (Program server =
          new Program(
              folder,
              prometheus,
              "--config.file=prometheus.yml",
              "--storage.tsdb.path=tsdb",
              "--web.listen-address=127.0.0.1:" + api.port())) {
        assertThat(queries()).hasSizeGreaterThan(20);
        for (String query : queries()) {
          Wait.until(
              () ->
                  assertThat(
                          api.get("/api/v1/query?query=" + URLEncoder.encode(query, UTF_8)).body())
                      .as(query)
                      .contains("\"value\":")
                      .doesNotContain("NaN"));
        }
      }
    }
  }

  /** Alerts lose their thresholds, so that a healthy gateway gives them data too. */
  private static List<String> queries() {
    return Stream.of("config/grafana/dashboard.json", "config/prometheus/alerts.yml")
        .flatMap(
            file -> new YAMLMapper().readTree(Path.of(file)).findValuesAsString("expr").stream())
        .map(query -> query.replace("$__rate_interval", "1m").replaceFirst(" (>|==) \\d+$", ""))
        .toList();
  }
}
