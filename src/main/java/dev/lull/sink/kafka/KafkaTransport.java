package dev.lull.sink.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.rules.event.Envelope;
import dev.lull.sink.delivery.Attempt;
import dev.lull.sink.delivery.Batching;
import dev.lull.sink.delivery.Outgoing;
import dev.lull.sink.delivery.SentRequest;
import dev.lull.sink.delivery.Transport;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Section;
import dev.lull.support.http.client.RequestMask;
import dev.lull.support.kafka.KafkaConnection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The {@code kafka} sink. It loads none of Kafka's classes until it has something to send. */
public final class KafkaTransport implements Transport {

  public static final Keys KEYS = KafkaConnection.KEYS.and(RecordWriter.KEYS);

  /** With this many, one list can be at the brokers while others are read or recorded. */
  private static final int LISTS_IN_FLIGHT = 4;

  private final KafkaConnection connection;
  private final RecordWriter writer;
  private @Nullable TopicProducer producer;

  public KafkaTransport(Section section) {
    this.connection = KafkaConnection.read(section);
    this.writer = new RecordWriter(section);
  }

  @Override
  public String target() {
    return "topic " + writer.topic() + " on " + connection;
  }

  @Override
  public int concurrency() {
    return LISTS_IN_FLIGHT;
  }

  @Override
  public Optional<Batching> batching() {
    return Optional.of(new Batching(Batching.MAX_SIZE, Duration.ZERO, false, 1));
  }

  @Override
  public Attempt send(Outgoing outgoing) throws InterruptedException {
    // Of a list, only the first record is described.
    return producer()
        .send(outgoing.events())
        .describing(() -> describe(outgoing.events().get(0), SentRequest.MASKED));
  }

  @Override
  public List<SentRequest> preview(List<Envelope> events) {
    return events.stream().map(event -> describe(event, Integer.MAX_VALUE)).toList();
  }

  @Override
  public synchronized void close() {
    if (producer != null) {
      producer.close();
    }
  }

  private SentRequest describe(Envelope event, int maxBytes) {
    RecordWriter.Written record = writer.fill(event);
    byte[] key = record.key();
    byte[] value = record.value();
    return new SentRequest(
        "PRODUCE",
        target(),
        key == null ? Map.of() : Map.of("key", RequestMask.text(new String(key, UTF_8))),
        RequestMask.text(new String(value, 0, Math.min(value.length, maxBytes), UTF_8)));
  }

  private synchronized TopicProducer producer() {
    if (producer == null || producer.isClosed()) {
      producer = new TopicProducer(connection, writer);
    }
    return producer;
  }
}
