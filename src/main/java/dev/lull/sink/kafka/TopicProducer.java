package dev.lull.sink.kafka;

import dev.lull.rules.event.Envelope;
import dev.lull.sink.delivery.Attempt;
import dev.lull.sink.delivery.Attempt.Verdict;
import dev.lull.support.kafka.KafkaConnection;
import dev.lull.support.kafka.KafkaFailure;
import dev.lull.support.kafka.TopicLimits;
import dev.lull.support.kafka.Topics;
import dev.lull.support.text.InvalidInputException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * One idempotent producer. It closes at its first failure, so that nothing which it still holds can
 * reach the topic after a later attempt's records.
 */
final class TopicProducer {

  private static final int BATCH_BYTES = 64 << 10;

  /**
   * The producer never frees its buffer, which is outside the memory budget. The buffer is
   * therefore small, unless one record needs more.
   */
  private static final int BUFFER_BYTES = 1 << 20;

  private final KafkaConnection connection;
  private final RecordWriter writer;
  private final ReentrantLock opening = new ReentrantLock();
  private volatile @Nullable Producer<byte[], byte[]> producer;
  private volatile TopicLimits limits;
  private volatile @Nullable Attempt ended;

  TopicProducer(KafkaConnection connection, RecordWriter writer) {
    this.connection = connection;
    this.writer = writer;
    this.limits = TopicLimits.usual(writer.topic());
  }

  Attempt send(List<Envelope> events) throws InterruptedException {
    try {
      Producer<byte[], byte[]> open = open();
      List<Future<RecordMetadata>> answers = new ArrayList<>(events.size());
      for (RecordWriter.Written record : write(events)) {
        var answer =
            open.send(
                new ProducerRecord<>(
                    writer.topic(), null, record.key(), record.value(), record.headers()));
        answers.add(answer);
        // A send that cannot reach the topic waits, and only then gives a failed answer.
        if (answer.isDone()) {
          Topics.await(answer);
        }
      }
      for (Future<RecordMetadata> answer : answers) {
        Topics.await(answer);
      }
      return Attempt.DELIVERED;
    } catch (InterruptedException | InterruptException e) {
      close();
      throw new InterruptedException();
    } catch (RecordTooLargeException | InvalidRecordException e) {
      close();
      return Attempt.of(
          Verdict.HOPELESS, "topic " + writer.topic() + " refused the record: " + e.getMessage());
    } catch (KafkaException | IllegalStateException e) {
      // Lists that fail only because another's failure closed the producer give that one's reason.
      return end(Attempt.of(Verdict.UNAVAILABLE, KafkaFailure.of(e, connection).toString()));
    }
  }

  boolean isClosed() {
    return ended != null;
  }

  void close() {
    end(Attempt.of(Verdict.UNAVAILABLE, "the producer was closed"));
  }

  /** All records are made before any is sent, so that a list with a bad one can be split. */
  private List<RecordWriter.Written> write(List<Envelope> events) throws InterruptedException {
    try {
      return events.stream().map(event -> writer.write(event, limits)).toList();
    } catch (InvalidInputException e) {
      // An operator who retries a dead letter may have raised the topic's limit first.
      if (events.size() == 1 && !limits.equals(readLimits())) {
        throw new IllegalStateException("the settings of the topic have changed", e);
      }
      throw e;
    }
  }

  private synchronized Attempt end(Attempt reason) {
    if (ended == null) {
      ended = reason;
    }
    Producer<byte[], byte[]> open = producer;
    producer = null;
    if (open != null) {
      try {
        open.close(Duration.ZERO);
      } catch (InterruptException e) {
        // It is closed all the same, and the thread is marked as interrupted again.
      }
    }
    return ended;
  }

  private Producer<byte[], byte[]> open() throws InterruptedException {
    opening.lockInterruptibly();
    try {
      if (producer == null && !isClosed()) {
        limits = readLimits();
        synchronized (this) {
          producer =
              isClosed()
                  ? null
                  : new KafkaProducer<>(
                      settings(), new ByteArraySerializer(), new ByteArraySerializer());
        }
      }
      Producer<byte[], byte[]> open = producer;
      if (open == null) {
        throw new IllegalStateException("closed");
      }
      return open;
    } finally {
      opening.unlock();
    }
  }

  private TopicLimits readLimits() throws InterruptedException {
    try (Topics topics = new Topics(connection)) {
      return topics.limits(writer.topic());
    }
  }

  private Map<String, Object> settings() {
    Map<String, Object> settings = connection.settings(ProducerConfig.configNames());
    settings.put("acks", "all");
    settings.put("enable.idempotence", true);
    settings.putIfAbsent("linger.ms", 1);
    settings.putIfAbsent("batch.size", Math.min(BATCH_BYTES, limits.maxContentBytes()));
    settings.putIfAbsent("max.request.size", limits.maxBytes());
    settings.putIfAbsent("buffer.memory", Math.max(BUFFER_BYTES, limits.maxBytes()));
    settings.putIfAbsent("max.block.ms", 10_000);
    if (settings.putIfAbsent("request.timeout.ms", 10_000) == null) {
      settings.putIfAbsent("delivery.timeout.ms", 30_000);
    }
    return settings;
  }
}
