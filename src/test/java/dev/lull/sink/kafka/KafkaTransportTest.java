package dev.lull.sink.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.Event;
import dev.lull.sink.delivery.Attempt;
import dev.lull.sink.delivery.Outgoing;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import dev.lull.support.text.InvalidInputException;
import dev.lull.testing.Broker;
import dev.lull.testing.Ports;
import dev.lull.testing.TestKafka;
import dev.lull.testing.Timeline;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class KafkaTransportTest {

  private final TestKafka kafka = TestKafka.shared();
  private final List<KafkaTransport> opened = new ArrayList<>();

  @AfterEach
  void close() {
    opened.forEach(KafkaTransport::close);
  }

  @Test
  void envelopesAreKeyedByEntityAndStayInOrder() throws Exception {
    String topic = kafka.newTopic(3);
    List<Envelope> events =
        IntStream.range(0, 300).mapToObj(id -> envelope(id, "door-" + id % 7, "1")).toList();

    assertThat(send(transport(kafka.brokers(), topic, ""), events)).isEqualTo(Attempt.DELIVERED);

    var byKey = kafka.read(topic).stream().collect(groupingBy(ConsumerRecord::key));
    assertThat(byKey).hasSize(7);
    byKey.forEach(
        (entity, records) ->
            assertThat(records.stream().map(record -> JsonReader.parse(record.value())))
                .containsExactlyElementsOf(
                    events.stream()
                        .filter(event -> entity.equals(event.event().entityId()))
                        .map(Envelope::toJson)
                        .toList()));
  }

  @Test
  void aListLargerThanTheBufferIsWrittenWithRecordsUpToTheTopicsLimit() throws Exception {
    String topic = kafka.newTopic(2);
    List<Envelope> events =
        IntStream.range(0, 6)
            .mapToObj(id -> envelope(id, "e" + id, "'" + "x".repeat(id % 2 * 1_048_000) + "'"))
            .toList();

    assertThat(send(transport(kafka.brokers(), topic, ""), events)).isEqualTo(Attempt.DELIVERED);
    assertThat(kafka.read(topic)).hasSize(6);
  }

  @Test
  void keyIsAnExpressionOrATemplateAndPayloadIsJson() throws Exception {
    String topic = kafka.newTopic(1);
    List<Envelope> events = List.of(envelope(1, "door", "5"));

    send(transport(kafka.brokers(), topic, "key: data.v\npayload: {n: '#{data.v}'}"), events);
    send(
        transport(kafka.brokers(), topic, "key: '#{entity_id}/#{data.v}'\npayload: '#{data}'"),
        events);

    assertThat(kafka.read(topic).stream().map(record -> record.key() + " " + record.value()))
        .containsExactly("5 {\"n\":5}", "door/5 {\"v\":5}");
  }

  @Test
  void aListWithARecordThatTheTopicRefusesWritesNothing() throws Exception {
    String topic =
        kafka.newTopic(1, Map.of("max.message.bytes", "2000", "cleanup.policy", "compact"));
    KafkaTransport transport = transport(kafka.brokers(), topic, "");
    Envelope good = envelope(1, "door", "1");

    assertThatThrownBy(() -> send(transport, List.of(good, envelope(2, "door", "9".repeat(2000)))))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("max.message.bytes is 2000");
    assertThatThrownBy(() -> send(transport, List.of(envelope(3, null, "1"))))
        .hasMessageContaining("no key");
    assertThat(send(transport, List.of(good))).isEqualTo(Attempt.DELIVERED);
    assertThat(kafka.read(topic)).hasSize(1);
  }

  @Test
  void tlsAndALoginArePassedThroughAndTheirFailuresAreAboutTheSink() throws Exception {
    String topic = "topic: " + kafka.newTopic(1) + "\n";
    String secured = topic + TestKafka.secured(Broker.PASSWORD);
    List<Envelope> events = List.of(envelope(1, "door", "1"));

    Attempt wrong = send(transport(topic + TestKafka.secured("guess")), events);
    Attempt untrusted = send(transport(secured.replaceAll(".*truststore.*\n", "")), events);

    assertThat(wrong.verdict()).isEqualTo(Attempt.Verdict.UNAVAILABLE);
    assertThat(wrong.reason()).contains("refused the login").doesNotContain("guess");
    assertThat(untrusted.reason()).startsWith("TLS with").contains("ssl.truststore.location");
    assertThat(send(transport(secured), events)).isEqualTo(Attempt.DELIVERED);
  }

  @Test
  void anAbsentBrokerCostsNoAttempt() throws Exception {
    Attempt attempt =
        send(
            transport(
                "127.0.0.1:" + Ports.free(),
                "any",
                "properties: {request.timeout.ms: 100, default.api.timeout.ms: 100}"),
            List.of(envelope(1, "door", "1")));

    assertThat(attempt.verdict()).isEqualTo(Attempt.Verdict.UNAVAILABLE);
    assertThat(attempt.reason()).contains("did not answer in time");
  }

  @Test
  void anEventsTraceContextIsSentAsHeaders() throws Exception {
    String topic = kafka.newTopic(1);
    String parent = "00-" + "a1".repeat(16) + "-" + "b2".repeat(8) + "-01";
    Json meta = Json.object("traceparent", parent, "tracestate", "a=1");
    Event event = new Event("e", "t", null, null, Json.EMPTY_OBJECT, meta);

    send(
        transport(kafka.brokers(), topic, ""),
        List.of(new Envelope(1, 1, "s", Instant.now(), event)));

    assertThat(kafka.read(topic).get(0).headers())
        .map(header -> header.key() + " " + new String(header.value(), UTF_8))
        .containsExactly("traceparent " + parent, "tracestate a=1");
  }

  private KafkaTransport transport(String brokers, String topic, String more) {
    return transport("brokers: %s\ntopic: %s\n%s".formatted(brokers, topic, more));
  }

  private KafkaTransport transport(String yaml) {
    opened.add(new KafkaTransport(new ConfigFile("test", yaml, Map.of()).root().section()));
    return opened.get(opened.size() - 1);
  }

  private static Attempt send(KafkaTransport transport, List<Envelope> events) throws Exception {
    return transport.send(new Outgoing(events, false));
  }

  private static Envelope envelope(long id, String entity, String value) {
    return new Envelope(
        id, 1, "s", Timeline.ZERO, Timeline.event("e" + id, entity, 0, "{'v':" + value + "}"));
  }
}
