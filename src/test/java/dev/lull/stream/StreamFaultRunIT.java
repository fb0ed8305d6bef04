package dev.lull.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import dev.lull.testing.Client;
import dev.lull.testing.TestKafka;
import dev.lull.testing.Wait;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * Kills stream instances and the broker under load. Each instance that takes over has an empty
 * folder, and so restores from the changelog. It takes minutes, so only bench/faults runs it.
 */
@EnabledIfSystemProperty(named = "stream.faults", matches = "\\d+")
class StreamFaultRunIT {

  private static final int PARTITIONS = 4;
  private static final int ENTITIES = 500;
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  private final long seed = Long.getLong("seed", 1);
  private final int faults = Integer.getInteger("stream.faults");
  private final int perSecond = Integer.getInteger("stream.rate", 1000);

  /** Event n belongs to entity n % ENTITIES, so each entity's next event is known. */
  private final long[] expected = new long[ENTITIES];

  private volatile long produced;
  private long received;

  @Test
  void eachRecordIsInExactlyOneWindowAndInOrder(@TempDir Path folder) {
    List<LullProcess> instances = new ArrayList<>();
    AtomicBoolean sending = new AtomicBoolean(true);
    try (BrokerProcess broker = new BrokerProcess(folder)) {
      TestKafka kafka = broker.clients();
      kafka.create("in", PARTITIONS, Map.of());
      kafka.create("out", PARTITIONS, Map.of());
      String yaml =
          """
          stream: {application_id: faults, properties: {session.timeout.ms: 6000}}
          sources:
            kafka:
              brokers: %1$s
              topics: in
              coalesce: {match: "*", strategy: batch, window: 3s, aggregation: collect}
          sinks:
            kafka: {brokers: "%1$s", topic: out}
          """
              .formatted(kafka.brokers());
      instances.add(new LullProcess(folder, "stream", yaml));
      instances.add(new LullProcess(folder, "stream", yaml));
      instances.forEach(LullProcess::awaitHealthy);
      CompletableFuture<Long> sent = CompletableFuture.supplyAsync(() -> send(kafka, sending));
      Random random = new Random(seed);
      try (KafkaConsumer<String, String> out = kafka.consumer("out")) {
        for (int fault = 0; fault < faults; fault++) {
          awaitReceived(out, received + perSecond + random.nextInt(3 * perSecond));
          if (fault % 2 == 0) {
            instances.remove(random.nextInt(2)).program.kill();
            instances.add(new LullProcess(folder, "stream", yaml).awaitHealthy());
          } else {
            broker.killAndRestart();
          }
          // What was committed before the fault says nothing of the recovery.
          awaitReceived(out, produced + perSecond);
        }
        sending.set(false);
        awaitReceived(out, sent.join());
        Wait.until(PATIENCE, () -> assertThat(openWindows(instances)).isZero());
        instances.forEach(LullProcess::close);
        instances.forEach(instance -> assertThat(instance.program.awaitExit()).isZero());
      }
      // A second reading of the whole topic finds anything that came after the last event.
      long[] all = {0};
      kafka.forEach("out", record -> all[0] += items(record).size());
      assertThat(all[0]).isEqualTo(sent.join());
      assertThat(kafka.read("faults-rejected")).isEmpty();
      System.out.printf("Seed %d: %d events came once through %d faults%n", seed, all[0], faults);
    } finally {
      sending.set(false);
      instances.forEach(instance -> instance.program.kill());
    }
  }

  /** One event in twenty is sent twice. Most are not in the partition that holds their window. */
  private long send(TestKafka kafka, AtomicBoolean sending) {
    Random random = new Random(seed);
    AtomicReference<Exception> failure = new AtomicReference<>();
    Map<String, Object> patient =
        Map.of("delivery.timeout.ms", Integer.MAX_VALUE, "max.block.ms", Integer.MAX_VALUE);
    try (var producer = kafka.producer(patient)) {
      for (long n = 0; sending.get(); produced = ++n) {
        int entity = (int) (n % ENTITIES);
        byte[] value =
            Client.json(
                    "{'event_id':'%d','event_type':'e','entity_id':'%d','data':%1$d}", n, entity)
                .getBytes(UTF_8);
        for (int copies = random.nextInt(20) == 0 ? 2 : 1; copies > 0; copies--) {
          var unused =
              producer.send(
                  new ProducerRecord<>("in", entity % PARTITIONS, null, value),
                  (written, error) -> failure.compareAndSet(null, error));
        }
        if (n % 50 == 0) {
          LockSupport.parkNanos(50 * 1_000_000_000L / perSecond);
        }
      }
    }
    assertThat(failure).hasNullValue();
    return produced;
  }

  private void awaitReceived(KafkaConsumer<String, String> out, long count) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (received < count) {
      assertThat(System.nanoTime() - deadline).as("%d of %d came", received, count).isNegative();
      for (ConsumerRecord<String, String> record : out.poll(Duration.ofMillis(100))) {
        int entity = Integer.parseInt(record.key());
        for (long n : items(record)) {
          assertThat(n).as("seed %d", seed).isEqualTo(expected[entity]++ * ENTITIES + entity);
          received++;
        }
      }
    }
  }

  private static List<Long> items(ConsumerRecord<String, String> record) {
    return JsonReader.parse(record.value()).at("data").elements().map(Json::asLong).toList();
  }

  private static double openWindows(List<LullProcess> instances) {
    return instances.stream().mapToDouble(instance -> instance.sum("lull_open_windows")).sum();
  }
}
