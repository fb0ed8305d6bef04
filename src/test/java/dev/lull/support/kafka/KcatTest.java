package dev.lull.support.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.testing.Client;
import dev.lull.testing.Program;
import dev.lull.testing.TestGateway;
import dev.lull.testing.TestKafka;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A client that shares no code with Java's, on both sides of a gateway. */
@Tag("slow")
class KcatTest {

  private final TestKafka kafka = TestKafka.shared();
  @TempDir Path folder;

  @Test
  void whatKcatWritesComesBackToItAndWhatIsUnreadableIsRejected() throws Exception {
    String in = kafka.newTopic(1);
    String out = kafka.newTopic(1);
    Files.writeString(
        folder.resolve("in.txt"),
        Client.json("oops\n{'event_type':'e','entity_id':'é','data':1.50}\n"));
    kcat("-P", "-t", in, "-z", "zstd", "-l", "in.txt");
    String yaml =
        """
        sources: {kafka: {brokers: "%1$s", topics: %2$s}}
        sinks: {kafka: {brokers: "%1$s", topic: %3$s, payload: {got: "#{data}"}}}
        """
            .formatted(kafka.brokers(), in, out);

    try (TestGateway gateway = TestGateway.start(yaml)) {
      assertThat(kcat("-C", "-t", out, "-c", "1", "-q", "-f", "%k %s"))
          .isEqualTo("é {\"got\":1.50}");
      assertThat(Client.each(gateway.items("/rejected"), "data", "value")).containsExactly("oops");
    }
  }

  private String kcat(String... arguments) {
    List<String> command =
        Stream.concat(
                Stream.of(Program.require("kcat"), "-b", kafka.brokers()), Stream.of(arguments))
            .toList();
    try (Program kcat = new Program(folder, Map.of(), command)) {
      assertThat(kcat.awaitExit()).as(kcat::output).isZero();
      return kcat.output();
    }
  }
}
