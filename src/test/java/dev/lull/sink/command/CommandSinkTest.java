package dev.lull.sink.command;

import static dev.lull.testing.Client.each;
import static dev.lull.testing.Client.event;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.testing.TestGateway;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandSinkTest {

  @TempDir Path folder;
  private TestGateway gateway;

  @AfterEach
  void stop() {
    gateway.close();
  }

  @Test
  void aLargeEventFitsOnStandardInputThoughNotInAnArgument() {
    start("command: 'cat >> OUT/stdin'}, argument: {type: command, command: [echo, $root.data]");

    gateway.ingest("s", event("k", "\"" + "x".repeat(300_000) + "\""));

    gateway.awaitDrained("out");
    gateway.awaitDrained("argument");
    assertThat(folder.resolve("stdin")).hasContent(gateway.events("").get(0).toString());
    assertThat(each(gateway.items("/sinks/argument/dead"), "last_error"))
        .singleElement()
        .asString()
        .contains("too long", "standard input");
  }

  @Test
  void enoughWaitingEventsGoAsOneBatchInOrder() {
    start(
        "command: 'echo one #root.data.n >> OUT/log', batch_command: 'echo batch #root.0.id \"#root.*.data.n\" | xargs >> OUT/log', batch_threshold: 3");

    gateway.ingest("s", event("k", 1) + event("k", 2));
    gateway.awaitDrained("out");
    gateway.ingest("s", event("k", 3) + event("other", 4) + event("k", 5) + event("k", 6));
    gateway.awaitDrained("out");

    assertThat(folder.resolve("log")).hasContent("one 1\none 2\nbatch 3 3 4 5 6");
  }

  @Test
  void oneBadEventDoesNotSinkItsBatch() {
    start(
        "command: 'test #root.data.n != 2 || { echo no good >&2; exit 3; }', batch_command: 'echo >> OUT/batches; exit 1', batch_threshold: 2, max_retries: 1, retry_interval: 1ms");

    gateway.ingest(
        "s", event("a", 1) + event("a", 2) + event("a", 3) + event("a", 4) + event("b", 5));

    gateway.awaitDrained("out");
    assertThat(folder.resolve("batches")).hasSize(1);
    assertThat(gateway.items("/sinks/out/dead"))
        .extracting(dead -> dead.at("event", "id") + " " + dead.at("last_error").asText())
        .containsExactly("2 exit code 3: no good");
  }

  private void start(String settings) {
    gateway =
        TestGateway.start(
            "sources: {s: {type: http}}\nsinks: {out: {type: command, "
                + settings.replace("OUT", folder.toString())
                + "}}");
  }
}
