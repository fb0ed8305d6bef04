package dev.lull.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.testing.TestKafka;
import java.time.Instant;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * The benchmark's events. Each entity has one burst, of events that are half a second apart, and
 * ten thousand bursts are under way at any time.
 *
 * @param length the events in a burst
 * @param withIds whether events have an event_id, and so are checked for duplicates
 */
record Bursts(int length, boolean withIds) {

  static final int PARTITIONS = 4;
  static final int WINDOW_MILLIS = 2000;

  private static final int AT_ONCE = 10_000;
  private static final int APART_MILLIS = 500;
  private static final long START = Instant.parse("2026-01-01T00:00:00Z").toEpochMilli();

  /** The n-th event, of about 170 bytes. */
  String event(long n) {
    return (withIds ? "{\"event_id\":\"e" + n + "\"," : "{")
        + "\"event_type\":\"document.edited\",\"entity_id\":\""
        + entity(n)
        + "\",\"occurred_at\":\""
        + Instant.ofEpochMilli(time(n))
        + "\",\"data\":{\"revision\":"
        + n
        + ",\"title\":\"Quarterly report\",\"editor\":\"ann\"}}";
  }

  /** Makes a topic of the first {@code count} events, with the entity as the key or with none. */
  String fill(TestKafka kafka, long count, boolean keyed) {
    String topic = kafka.newTopic(PARTITIONS, Map.of("retention.ms", "-1"));
    try (var producer = kafka.producer(Map.of("batch.size", 256 << 10, "linger.ms", 50))) {
      for (long n = 0; n < count; n++) {
        var unused =
            producer.send(
                new ProducerRecord<>(
                    topic,
                    keyed ? null : (Integer) (int) (n % PARTITIONS),
                    time(n),
                    keyed ? entity(n).getBytes(UTF_8) : null,
                    event(n).getBytes(UTF_8)));
      }
    }
    return topic;
  }

  /** Bursts begin at different rounds, so that windows close at an even pace. */
  private String entity(long n) {
    long slot = n % AT_ONCE;
    return "doc-" + slot + "-" + (n / AT_ONCE + slot) / length;
  }

  private static long time(long n) {
    return START + n * APART_MILLIS / AT_ONCE;
  }
}
