package dev.lull.faults;

import dev.lull.support.concurrent.Loop;
import dev.lull.support.json.Json;
import dev.lull.testing.Client;
import dev.lull.testing.SseReader;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A consumer of the pull sink "inbox" and a client of the SSE sink "live", which use any node. */
final class Consumers implements AutoCloseable {

  private static final Duration PAUSE = Duration.ofMillis(50);

  private final List<? extends Client> nodes;
  private final Random random;
  private final Queue<Checker.Released> pulled = new ConcurrentLinkedQueue<>();
  private final Queue<Checker.Released> streamed = new ConcurrentLinkedQueue<>();
  private final List<Loop> loops;
  private String lastEventId = "0";

  Consumers(List<? extends Client> nodes, long seed) {
    this.nodes = nodes;
    this.random = new Random(seed);
    this.loops =
        List.of(
            new Loop("pulling", this::pullOnce).start(),
            new Loop("streaming", this::streamOnce).start());
  }

  List<Checker.Released> pulled() {
    return List.copyOf(pulled);
  }

  List<Checker.Released> streamed() {
    return List.copyOf(streamed);
  }

  @Override
  public void close() {
    loops.forEach(Loop::close);
  }

  private Duration pullOnce() {
    Client.Answer answer = anyNode().get("/inbox/extract?batch_size=1000");
    if (answer.status() == 200 && !answer.json().at("batch_id").isNull()) {
      answer.list("events").stream().map(Checker.Released::of).forEach(pulled::add);
      anyNode().post("/inbox/mark-processed?batch_id=" + answer.json().at("batch_id"), "");
    }
    return PAUSE;
  }

  /**
   * Reads until the stream ends or is silent for a second. Like a browser, it keeps the last id.
   */
  private Duration streamOnce() {
    try (Socket socket = SseReader.connect(anyNode(), "/live", "Last-Event-ID: " + lastEventId)) {
      socket.setSoTimeout(1000);
      BufferedReader lines =
          new BufferedReader(
              new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8));
      String id = lastEventId;
      String data = "";
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        if (line.startsWith("id: ")) {
          id = line.substring("id: ".length());
        } else if (line.startsWith("data: ")) {
          data = line.substring("data: ".length());
        } else if (line.isEmpty()) {
          if (data.startsWith("{")) {
            streamed.add(Checker.Released.of(Json.trusted(data)));
          }
          lastEventId = id;
          data = "";
        }
      }
    } catch (IOException | UncheckedIOException ended) {
      // The next step connects again.
    }
    return PAUSE;
  }

  private Client anyNode() {
    return nodes.get(random.nextInt(nodes.size()));
  }
}
