package dev.lull.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.lull.source.google.Consent;
import dev.lull.support.text.InvalidInputException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import java.util.Scanner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/**
 * Receives the redirect that ends a sign-in. The user pastes it if the browser is on another
 * machine.
 */
final class Redirect implements AutoCloseable {

  private static final String HOST = "127.0.0.1";

  /**
   * This port is tried first, so that an SSH tunnel or a client's list of redirects can name it.
   */
  private static final int USUAL_PORT = 8765;

  private static final int PATIENCE_MINUTES = 30;

  private final HttpServer server = listen(USUAL_PORT);
  private final CompletableFuture<Map<String, String>> answer = new CompletableFuture<>();

  Redirect() {
    server.start();
  }

  URI address() {
    return URI.create("http://" + HOST + ":" + server.getAddress().getPort() + "/");
  }

  void expect(Consent consent, Terminal terminal) {
    server.createContext("/", exchange -> serve(exchange, consent));
    Thread reader = new Thread(() -> readPasted(consent, terminal), "pasted-redirect");
    reader.setDaemon(true);
    reader.start();
  }

  Map<String, String> await() {
    try {
      return answer.orTimeout(PATIENCE_MINUTES, TimeUnit.MINUTES).join();
    } catch (CompletionException e) {
      throw new InvalidInputException("no answer came within " + PATIENCE_MINUTES + " minutes");
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }

  /** Any web page could send a request here, so only the expected redirect ends the wait. */
  private void serve(HttpExchange exchange, Consent consent) throws IOException {
    Optional<Map<String, String>> found = consent.answerIn(exchange.getRequestURI().toString());
    byte[] page =
        (found.isPresent()
                ? "Lull has Google's answer. You can close this page and return to the terminal.\n"
                : "This is not the answer that Lull is waiting for.\n")
            .getBytes(UTF_8);
    try (exchange) {
      exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
      exchange.sendResponseHeaders(found.isPresent() ? 200 : 400, page.length);
      exchange.getResponseBody().write(page);
    } finally {
      found.ifPresent(answer::complete);
    }
  }

  private void readPasted(Consent consent, Terminal terminal) {
    Scanner lines = new Scanner(terminal.in(), UTF_8);
    while (!answer.isDone() && lines.hasNextLine()) {
      String line = lines.nextLine();
      if (!line.isBlank()) {
        consent
            .answerIn(line)
            .ifPresentOrElse(
                answer::complete,
                () ->
                    terminal
                        .err()
                        .println(
                            "That is not from this sign-in. Paste the whole address, which starts with "
                                + address()));
      }
    }
  }

  private static HttpServer listen(int port) {
    try {
      return HttpServer.create(
          new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port), 0);
    } catch (IOException e) {
      if (port == 0) {
        throw new InvalidInputException("cannot listen on " + HOST + ": " + e.getMessage());
      }
      return listen(0);
    }
  }
}
