package dev.lull.stream;

import static dev.lull.testing.TestKafka.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.testing.Client;
import dev.lull.testing.TestKafka;
import dev.lull.testing.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged jar runs the manual's example, with the native libraries that it was left with. */
class StreamJarIT {

  @Test
  void theExampleRunsAndSigtermExitsWithZero(@TempDir Path folder) throws Exception {
    TestKafka kafka = TestKafka.shared();
    kafka.create("door-readings", 2, Map.of());
    kafka.create("door-states", 1, Map.of());
    String yaml =
        Files.readString(Path.of("config/examples/kafka-doors.yaml"))
            .replaceFirst("server:\n.*\n", "")
            .replace("${KAFKA_BROKERS:-localhost:9092}", kafka.brokers());
    List<String> codecs = List.of("gzip", "snappy", "lz4", "zstd");
    for (String codec : codecs) {
      try (var producer = kafka.producer(Map.of("compression.type", codec))) {
        String event =
            Client.json(
                "{'event_type':'door.moved','entity_id':'%s','data':{'state':'open'}}", codec);
        await(producer.send(new ProducerRecord<>("door-readings", event.getBytes(UTF_8))));
      }
    }

    LullProcess stream = new LullProcess(folder, "stream", yaml);
    try (stream) {
      stream.awaitHealthy();
      Wait.until(
          () ->
              assertThat(kafka.read("door-states"))
                  .extracting(ConsumerRecord::key)
                  .containsExactlyInAnyOrderElementsOf(codecs));
    }

    assertThat(stream.program.awaitExit()).isZero();
    assertThat(stream.program.output()).doesNotContain("WARN", "ERROR");
  }
}
