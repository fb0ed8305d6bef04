package dev.lull.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.lull.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A webhook receiver on loopback that keeps every request. */
public final class Receiver implements AutoCloseable {

  static {
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Queue<Call> calls = new ConcurrentLinkedQueue<>();
  private final Queue<Call> taken = new ConcurrentLinkedQueue<>();
  private volatile Behaviour behaviour = call -> 200;

  public record Call(HttpExchange exchange, String body, Instant at) {
    public Json json() {
      return Json.trusted(body);
    }

    public String entity() {
      return json().at("entity_id").asText();
    }

    public Headers headers() {
      return exchange.getRequestHeaders();
    }
  }

  /** Gives the status to answer with, or 0 if it has answered by itself. */
  public interface Behaviour {
    int answer(Call call) throws IOException, InterruptedException;
  }

  public Receiver() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1000);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.setExecutor(threads);
    server.createContext("/", this::handle);
    server.start();
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/hook";
  }

  public Receiver behave(Behaviour changed) {
    behaviour = changed;
    return this;
  }

  /** Every request, in order of arrival. */
  public List<Call> calls() {
    return List.copyOf(calls);
  }

  /** The bodies of the requests that were answered with a 2xx. */
  public List<Json> taken() {
    return taken.stream().map(Call::json).toList();
  }

  public List<Json> awaitTaken(int count) {
    Wait.until(() -> assertThat(taken.size()).isGreaterThanOrEqualTo(count));
    return taken();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      Call call =
          new Call(
              exchange, new String(exchange.getRequestBody().readAllBytes(), UTF_8), Instant.now());
      calls.add(call);
      int status = behaviour.answer(call);
      if (status / 100 == 2) {
        taken.add(call);
      }
      if (status != 0) {
        exchange.sendResponseHeaders(status, -1);
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }
}
