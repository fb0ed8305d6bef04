package dev.lull.source.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.json.Json;
import dev.lull.testing.Client;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordReaderTest {

  private static final String MAP =
      "map: {event_type: \"headers['type'] ?: topic\", entity_id: key, data: body}";

  @Test
  void aMapSeesKeyHeadersAndTopic() {
    ConsumerRecord<byte[], byte[]> record = record("{'n':1}");
    record.headers().add("type", "paid".getBytes(UTF_8)).add("trace", new byte[] {-1});

    Event event = read(MAP, record).get(0).event();

    assertThat(event.type() + " " + event.entityId() + " " + event.data())
        .isEqualTo("paid order-1 {\"n\":1}");
  }

  @Test
  void aMapReadsTextAndTombstones() {
    assertThat(read(MAP, record("21.5 48")).get(0).event().data().asText()).isEqualTo("21.5 48");
    Incoming tombstone = read(MAP, record(null)).get(0);
    assertThat(tombstone.rejection()).isNull();
    assertThat(tombstone.event().type()).isEqualTo("orders");
    assertThat(tombstone.event().data().isNull()).isTrue();
  }

  @Test
  void aMapThatSetsNoTypeAmendsLullsFormat() {
    Event event =
        read("map: {entity_id: key}", record("{'event_type':'e','data':5}")).get(0).event();

    assertThat(event.type() + " " + event.entityId() + " " + event.data()).isEqualTo("e order-1 5");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "{oops", "[1]", "{}", "{'event_type':'e','occurred_at':'soon'}", "{} {}"})
  void anUnreadableRecordIsRejectedWithItsValue(String value) {
    assertThat(read("", record(value)))
        .singleElement()
        .satisfies(
            rejected -> {
              assertThat(rejected.rejection()).startsWith("record orders-2@41: ");
              assertThat(rejected.event().data().at("value").asText())
                  .isEqualTo(Client.json(value));
            });
  }

  @Test
  void binaryIsKeptAsBase64UnlessTheSourceRedacts() {
    var record = new ConsumerRecord<byte[], byte[]>("orders", 2, 41, null, new byte[] {0, -1});

    assertThat(read(MAP, record).get(0).event().data().at("value_base64").asText())
        .isEqualTo("AP8=");
    assertThat(read("redact: data.email", record).get(0).event().data().members())
        .containsOnlyKeys("topic", "partition", "offset");
  }

  @Test
  void aTraceparentHeaderGoesIntoMeta() {
    String parent = "00-" + "a1".repeat(16) + "-" + "b2".repeat(8) + "-01";
    var record =
        new ConsumerRecord<byte[], byte[]>(
            "t", 0, 0, null, "{\"event_type\": \"e\"}".getBytes(UTF_8));
    record.headers().add("traceparent", parent.getBytes(UTF_8)).add("tracestate", null);

    List<Incoming> read =
        new RecordReader("s", new ConfigFile("test", "{}", Map.of()).root().section()).read(record);

    assertThat(read.get(0).event().meta()).isEqualTo(Json.object("traceparent", parent));
  }

  private static List<Incoming> read(String yaml, ConsumerRecord<byte[], byte[]> record) {
    return new RecordReader("s", new ConfigFile("test", yaml, Map.of()).root().section())
        .read(record);
  }

  private static ConsumerRecord<byte[], byte[]> record(String value) {
    byte[] bytes = value == null ? null : Client.json(value).getBytes(UTF_8);
    return new ConsumerRecord<>("orders", 2, 41, "order-1".getBytes(UTF_8), bytes);
  }
}
