package dev.lull.sink.kafka;

import dev.lull.sink.delivery.Attempt;
import dev.lull.sink.delivery.Batching;
import dev.lull.sink.delivery.Outgoing;
import dev.lull.sink.delivery.Transport;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Section;
import dev.lull.support.kafka.KafkaConnection;
import java.time.Duration;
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
    return producer().send(outgoing.events());
  }

  @Override
  public synchronized void close() {
    if (producer != null) {
      producer.close();
    }
  }

  private synchronized TopicProducer producer() {
    if (producer == null || producer.isClosed()) {
      producer = new TopicProducer(connection, writer);
    }
    return producer;
  }
}
