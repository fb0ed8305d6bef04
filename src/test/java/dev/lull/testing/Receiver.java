package dev.lull.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import dev.lull.support.json.Json;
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
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;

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

    /** Such as "PUT /hook/7?x=1". */
    public String requestLine() {
      return exchange.getRequestMethod() + " " + exchange.getRequestURI();
    }

    /** Answers with a body, and with headers as names and values. Gives 0, for a behaviour. */
    public int reply(int status, String text, String... headers) throws IOException {
      for (int i = 0; i < headers.length; i += 2) {
        exchange.getResponseHeaders().add(headers[i], headers[i + 1]);
      }
      byte[] bytes = text.getBytes(UTF_8);
      exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
      exchange.getResponseBody().write(bytes);
      return 0;
    }
  }

  /** Gives the status to answer with, or 0 if it has answered by itself. */
  public interface Behaviour {
    int answer(Call call) throws IOException, InterruptedException;
  }

  public Receiver() {
    this(null, false);
  }

  /** With TLS, if there is a context. */
  public Receiver(SSLContext tls, boolean needsClientCertificate) {
    try {
      server = tls == null ? HttpServer.create() : secure(tls, needsClientCertificate);
      server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1000);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.setExecutor(threads);
    server.createContext("/", this::handle);
    server.start();
  }

  public String url() {
    return (server instanceof HttpsServer ? "https" : "http") + "://127.0.0.1:" + port() + "/hook";
  }

  public int port() {
    return server.getAddress().getPort();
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

  private static HttpsServer secure(SSLContext tls, boolean needsClientCertificate)
      throws IOException {
    HttpsServer server = HttpsServer.create();
    server.setHttpsConfigurator(
        new HttpsConfigurator(tls) {
          @Override
          public void configure(HttpsParameters connection) {
            SSLParameters parameters = tls.getDefaultSSLParameters();
            parameters.setNeedClientAuth(needsClientCertificate);
            connection.setSSLParameters(parameters);
          }
        });
    return server;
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
