package dev.lull.stream.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.app.server.Config;
import dev.lull.rules.coalesce.Rule;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.config.Section;
import dev.lull.testing.Timeline;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StreamConfigTest {

  private static final String YAML =
      """
      stream: {application_id: app}
      database: {url: "${NOT_SET}"}
      sources:
        in: {type: kafka, brokers: "a:1", topics: in, properties: {client.rack: east}}
      sinks:
        out: {type: kafka, brokers: [b:2, a:1], topic: out}
      """;

  @Test
  void theGatewayAndTheStreamReadTheSameFile() {
    ConfigFile file = ConfigFile.read(Path.of("config/examples/kafka-doors.yaml"), Map.of());

    assertThat(Config.read(file).sources()).hasSize(1);
    assertThat(StreamConfig.read(file).summary()).contains("Rejected: doors-rejected");
  }

  @Test
  void theDatabaseIsLeftUnread() {
    assertThat(read(YAML).connection().properties().values()).containsEntry("client.rack", "east");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          stream: {application_id: app} | $schema: x | "application_id" is required
          in: {type: kafka | in: {type: github | sources.in: has type github
          in: {type: kafka | in: {type: stage | sources.in: is a stage, which lull stream does not run
          out: {type: kafka | out: {type: webhook | sinks.out: has type webhook
          topics: in | topics: in, token: t | sources.in.token: is about requests
          topics: in | topics: in, topic: t | sources.in.topic: unknown key
          topics: in | topics: app-rejected | own rejections
          topic: out | topic: out, max_retries: 3 | sinks.out.max_retries: is about the gateway's delivery queue
          topic: out | topic: in | sinks.out.topic: is read by source in
          [b:2, a:1] | b:2 | sinks.out.brokers: must name the same cluster
          topic: out | topic: out, properties: {client.rack: west} | client.rack differs
          topics: in | topics: in, coalesce: {match: e, strategy: batch, window: 1, key: data.k, flush_on: gone} | flush_on
          """)
  void whatCannotWorkIsRefusedByName(String text, String replacement, String error) {
    assertThatThrownBy(() -> read(YAML.replace(text, replacement))).hasMessageContaining(error);
  }

  @Test
  void aWindowThatCouldOutgrowTheHeapIsRefused() {
    Rule rule = Timeline.rules("strategy: batch, window: 1, aggregation: collect").get(0);
    Section source = new ConfigFile("test", YAML, Map.of()).root().section();
    long size = rule.policy().maxSize();

    StreamConfig.checkHeap(rule, 10 * size, source);
    assertThatThrownBy(() -> StreamConfig.checkHeap(rule, 9 * size, source))
        .hasMessageContaining("lower server.max_body");
  }

  private static StreamConfig read(String yaml) {
    return StreamConfig.read(new ConfigFile("test", yaml, Map.of()));
  }
}
