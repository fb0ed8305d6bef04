package dev.lull.stream;

import static dev.lull.testing.TestKafka.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.Event;
import dev.lull.stream.config.StreamConfig;
import dev.lull.stream.partition.SteppedStream;
import dev.lull.stream.topics.Layout;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import dev.lull.testing.Client;
import dev.lull.testing.Ports;
import dev.lull.testing.RandomRule;
import dev.lull.testing.TestGateway;
import dev.lull.testing.TestKafka;
import dev.lull.testing.Timeline;
import dev.lull.testing.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whole streams, and a whole gateway, on a real broker. */
@Tag("slow")
class LullStreamTest {

  private final TestKafka kafka = TestKafka.shared();
  private final Client client = new Client(Ports.free());
  @TempDir Path folder;

  @Test
  void theSimulationTheGatewayAndTheStreamGiveTheSameEvents() {
    String in = kafka.newTopic(3);
    List<String> rules = new ArrayList<>();
    List<Json> simulated = new ArrayList<>();
    for (int seed = 0; rules.size() < 12; seed++) {
      Random random = new Random(seed);
      RandomRule rule = RandomRule.from(random);
      if (rule.eventTime() && rule.window() > 0) {
        // An hour for a second, so that no window closes by the wall clock.
        String yaml = rule.yaml(0).replaceAll("(window|max_wait): (\\d+)\\.0", "$1: $2h");
        String type = "t" + seed;
        rules.add("{match: %s, %s}".formatted(type, yaml));
        List<Event> events = inHours(type, rule.events(random, 40, 3));
        kafka.send(in, seed % 3, events.stream().map(SteppedStream::text).toArray(String[]::new));
        simulated.addAll(simulate(type, yaml, events));
      }
    }
    String fromGateway = kafka.newTopic(2);
    String fromStream = kafka.newTopic(2);
    String source = "coalesce: " + rules;

    try (var gateway = TestGateway.start(yaml(in, source, fromGateway));
        var stream = start(yaml(in, source, fromStream))) {
      for (String out : List.of(fromGateway, fromStream)) {
        Wait.until(
            () ->
                assertThat(SteppedStream.byEntity(read(out), false))
                    .isEqualTo(SteppedStream.byEntity(simulated, false)));
      }
      assertThat(read(fromStream)).allMatch(envelope -> envelope.find("id").isNull());
      for (String outcome : List.of("held", "repeat", "late")) {
        String series =
            "lull_events_received_total{outcome=\"%s\",source=\"s\"}".formatted(outcome);
        Wait.until(() -> assertThat(client.metric(series)).isEqualTo(gateway.metric(series)));
      }
    }
  }

  @Test
  void anInstanceWithAnOldFolderRestoresWindowsIdsAndWatchesAndFollowsNewPartitions()
      throws Exception {
    String in = "later-" + kafka.newTopic(1);
    String out = kafka.newTopic(1);
    String yaml =
        yaml(
            in,
            """
            start: latest,
              coalesce: {match: e, strategy: batch, window: 1h, aggregation: collect, max_count: 2},
              watch: [
                {name: twice, match: e, strategy: threshold, window: 1h, count: 2, release_as: twice},
                {name: quiet, match: never, strategy: silence, window: 1s, expect: [db], release_as: quiet}]""",
            out);
    try (var stream = start(yaml)) {
      Wait.until(() -> assertThat(client.get("/healthcheck").detail()).contains("no topic " + in));
    }
    kafka.create(in, 1, Map.of());
    kafka.send(in, 0, event("too old"));
    try (var stream = start(yaml)) {
      Wait.until(() -> assertThat(client.get("/healthcheck").status()).isEqualTo(200));
      kafka.send(in, 0, event("a"), "not JSON");
      Wait.until(() -> assertThat(read(out + "-rejected")).hasSize(1));
    }

    AlterConfigOp raise =
        new AlterConfigOp(
            new ConfigEntry("max.message.bytes", "2000000"), AlterConfigOp.OpType.SET);
    await(kafka.admin().incrementalAlterConfigs(Map.of(topic(in), List.of(raise))).all());
    Wait.until(() -> assertThat(maxBytes(in)).isEqualTo(2_000_000));
    Path state = folder.resolve(out).resolve("0_0");
    Path marker = Files.createFile(state.resolve("marker"));
    Files.setLastModifiedTime(state, FileTime.from(Instant.now().minus(Duration.ofHours(13))));
    try (var stream = start(yaml)) {
      Wait.until(() -> assertThat(client.metric("lull_stream_running")).isOne());
      assertThat(marker).as("Kafka may have forgotten deletions since").doesNotExist();
      assertThat(client.metric("lull_open_windows{rule=\"e\",source=\"s\"}")).isOne();
      await(kafka.admin().createPartitions(Map.of(in, NewPartitions.increaseTo(2))).all());
      kafka.send(in, 1, event("a"), event("b"));

      Wait.until(
          () ->
              assertThat(Client.each(read(out), "event_type"))
                  .containsExactlyInAnyOrder("e", "twice", "quiet"));
      assertThat(Client.each(read(out), "data")).contains("[\"a\",\"b\"]");
      assertThat(maxBytes(Layout.changelog(out, Layout.WINDOWS))).isGreaterThan(2_000_000);
    }

    // As Kafka does when the stream has not run for a week.
    Wait.until(() -> await(kafka.admin().deleteConsumerGroups(List.of(out)).all()));
    try (var stream = start(yaml)) {
      Wait.until(() -> assertThat(client.get("/healthcheck").detail()).contains("but no offsets"));
    }
  }

  private int maxBytes(String topic) {
    Config config =
        await(kafka.admin().describeConfigs(List.of(topic(topic))).all()).get(topic(topic));
    return Integer.parseInt(config.get("max.message.bytes").value());
  }

  private static ConfigResource topic(String name) {
    return new ConfigResource(ConfigResource.Type.TOPIC, name);
  }

  /** A last event, long after, closes each entity's window. Its own is not waited for. */
  private static List<Event> inHours(String type, List<Event> events) {
    List<Event> slow = new ArrayList<>();
    for (Event event : events) {
      long seconds = event.occurredAt().getEpochSecond() - Timeline.ZERO.getEpochSecond();
      slow.add(typed(type, event.id(), event.entityId(), seconds, event.data()));
    }
    for (String entity : List.of("k0", "k1", "k2")) {
      slow.add(typed(type, "end" + entity, entity, 1000, Json.object("v", "end")));
    }
    return slow;
  }

  private static Event typed(String type, String id, String entity, long hours, Json data) {
    return new Event(
        type + id, type, type + entity, Timeline.at(hours * 3600.0), data, Json.EMPTY_OBJECT);
  }

  private static List<Json> simulate(String type, String rule, List<Event> events) {
    return Timeline.simulate(Timeline.rules("name: " + type + ", " + rule), events).stream()
        .filter(envelope -> !envelope.createdAt().isAfter(Timeline.at(1000 * 3600)))
        .map(Envelope::toJson)
        .toList();
  }

  private String yaml(String in, String source, String out) {
    return """
        sources: {s: {type: kafka, brokers: "%1$s", topics: %2$s, %3$s}}
        sinks: {kafka: {brokers: "%1$s", topic: %4$s}}
        stream:
          application_id: %4$s
          state_dir: ${STATE:-unused}
          properties: {metadata.max.age.ms: 500, fetch.max.wait.ms: 50}
        """
        .formatted(kafka.brokers(), in, source, out);
  }

  private LullStream start(String yaml) {
    ConfigFile file =
        new ConfigFile(
            "test",
            yaml + "server: {port: " + client.port() + "}",
            Map.of("STATE", folder.toString()));
    return new LullStream(StreamConfig.read(file)).start("test");
  }

  private List<Json> read(String topic) {
    return kafka.read(topic).stream().map(record -> JsonReader.parse(record.value())).toList();
  }

  private static String event(String id) {
    return Client.json("{'event_id':'%s','event_type':'e','entity_id':'x','data':'%1$s'}", id);
  }
}
