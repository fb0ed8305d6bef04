package dev.lull.source.poll;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Serves pages by their path, query and perhaps request body, with an ETag of each one's body. */
public final class FakeApi implements AutoCloseable {

  private record Page(int status, String body, List<String> headers) {}

  static {
    // The first server of a JVM reads it, and without it each answer of any server waits 40 ms.
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  private final HttpServer server;
  private final Map<String, Page> pages = new ConcurrentHashMap<>();
  private final List<String> log = new ArrayList<>();

  public FakeApi() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::answer);
    server.start();
  }

  public String url(String target) {
    return "http://127.0.0.1:" + server.getAddress().getPort() + target;
  }

  /** The body has single quotes for double ones. Headers are alternating names and values. */
  public void serve(String target, String body, String... headers) {
    pages.put(target, new Page(200, body.replace('\'', '"'), List.of(headers)));
  }

  public void refuse(String target, int status, String... headers) {
    pages.put(target, new Page(status, "", List.of(headers)));
  }

  /** The requests since the last call, each as its target, any body, and the answer's status. */
  public synchronized List<String> takeLog() {
    List<String> taken = List.copyOf(log);
    log.clear();
    return taken;
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private synchronized void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String target = exchange.getRequestURI().toString();
      String sent = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      Page page =
          pages.getOrDefault(
              target + sent, pages.getOrDefault(target, new Page(404, "", List.of())));
      String tag = "\"" + page.body.hashCode() + "\"";
      boolean same = tag.equals(exchange.getRequestHeaders().getFirst("If-None-Match"));
      int status = page.status == 200 && same ? 304 : page.status;
      log.add(target + sent + " " + status);
      exchange.getResponseHeaders().set("ETag", tag);
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      // On a connection that is kept, this server's headers and body are 40 ms apart.
      exchange.getResponseHeaders().set("Connection", "close");
      for (int i = 0; i < page.headers.size(); i += 2) {
        exchange.getResponseHeaders().set(page.headers.get(i), page.headers.get(i + 1));
      }
      byte[] body = status == 304 ? new byte[0] : page.body.getBytes(UTF_8);
      exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
