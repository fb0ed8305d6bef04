package dev.lull.source.google.standin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.lull.source.google.Scopes;
import dev.lull.support.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Drive, Gmail, Calendar and the token endpoint on loopback, written from Google's documentation.
 * It refuses unknown parameters and fields, illegal combinations and missing scopes, and its pages
 * are short. Closing it fails the test if it was misused.
 */
public final class GoogleStandIn implements AutoCloseable {

  static {
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  public final TokenStandIn tokens = new TokenStandIn();
  public final DriveStandIn drive = new DriveStandIn(this::now);
  public final GmailStandIn gmail = new GmailStandIn(this::now);
  public final CalendarStandIn calendar = new CalendarStandIn(this::now);
  public final List<Call> calls = new CopyOnWriteArrayList<>();

  public volatile int pageSize = 2;

  /** Whose data it serves. */
  public volatile String account = "ada@example.com";

  private final HttpServer server;
  private final List<String> misuses = new CopyOnWriteArrayList<>();
  private volatile Consumer<Call> before = call -> {};
  private volatile Duration skew = Duration.ZERO;

  public GoogleStandIn() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::handle);
    server.start();
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  public Instant now() {
    return Instant.now().plus(skew);
  }

  public void advance(Duration time) {
    skew = skew.plus(time);
  }

  /** Runs before each request to an API is answered, and may throw a {@link Refusal}. */
  public void before(Consumer<Call> action) {
    before = action;
  }

  public void refuse(Predicate<Call> which, int status, String reason) {
    before(
        call -> {
          if (which.test(call)) {
            throw new Refusal(status, reason, "Refused: " + reason);
          }
        });
  }

  public void mend() {
    before(call -> {});
  }

  /** Writes a token file in Inboxclaw's form. */
  public Path writeToken(Path file, String scopes) {
    return write(
        file,
        Json.object(
            "token",
            "an-access-token-long-expired",
            "refresh_token",
            tokens.grant(Set.copyOf(Scopes.parse(scopes))),
            "token_uri",
            url() + "/token",
            "client_id",
            TokenStandIn.CLIENT_ID,
            "client_secret",
            TokenStandIn.CLIENT_SECRET,
            "scopes",
            Scopes.parse(scopes),
            "universe_domain",
            "googleapis.com",
            "account",
            "",
            "expiry",
            "2026-01-01T00:00:00.123456Z"));
  }

  public Path writeServiceAccount(Path file) throws GeneralSecurityException {
    return write(
        file,
        Json.object(
            "type", "service_account",
            "client_email", "lull@project.example",
            "private_key_id", "1",
            "private_key", tokens.privateKey(),
            "token_uri", url() + "/token"));
  }

  public Path writeClient(Path file) {
    Json client =
        Json.object(
            "client_id",
            TokenStandIn.CLIENT_ID,
            "client_secret",
            TokenStandIn.CLIENT_SECRET,
            "auth_uri",
            url() + "/auth",
            "token_uri",
            url() + "/token",
            "redirect_uris",
            List.of("http://localhost"));
    return write(file, Json.object("installed", client));
  }

  @Override
  public void close() {
    server.stop(0);
    assertThat(misuses).as("requests that Google would refuse").isEmpty();
  }

  private static Path write(Path file, Json content) {
    try {
      return Files.writeString(file, content.toString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void handle(HttpExchange exchange) throws IOException {
    boolean isToken = exchange.getRequestURI().getPath().equals("/token");
    try (exchange) {
      try {
        send(exchange, 200, isToken ? token(exchange) : api(exchange));
      } catch (Refusal refusal) {
        if (refusal.reason.equals("invalidParameter")) {
          misuses.add(refusal.getMessage());
        }
        if (refusal.status == 429) {
          exchange.getResponseHeaders().set("Retry-After", "30");
        }
        if (refusal.status != Refusal.HANG_UP) {
          Json oauth =
              Json.object("error", refusal.reason, "error_description", refusal.getMessage());
          send(exchange, refusal.status, isToken ? oauth : refusal.toJson());
        }
      } catch (GeneralSecurityException | RuntimeException e) {
        misuses.add(exchange.getRequestURI() + ": " + e);
      }
    }
  }

  private Json token(HttpExchange exchange) throws IOException, GeneralSecurityException {
    String form = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    return tokens.answer(new Call("/token", Call.decode(form), Set.of(), 0));
  }

  private Object api(HttpExchange exchange) {
    Set<String> scopes = tokens.scopesOf(exchange.getRequestHeaders().getFirst("Authorization"));
    Call call =
        new Call(
            exchange.getRequestURI().getPath(),
            Call.decode(exchange.getRequestURI().getRawQuery()),
            scopes,
            pageSize);
    calls.add(call);
    before.accept(call);
    List<String> path =
        List.of(
            call.path().replaceFirst("^/(drive/v3|gmail/v1/users/me|calendar/v3)/", "").split("/"));
    if (call.path().startsWith("/drive/")) {
      return drive.answer(call, path, account);
    }
    return call.path().startsWith("/gmail/")
        ? gmail.answer(call, path, account)
        : calendar.answer(call, path, account);
  }

  private static void send(HttpExchange exchange, int status, Object body) throws IOException {
    byte[] bytes = status == 204 ? new byte[0] : body.toString().getBytes(UTF_8);
    exchange
        .getResponseHeaders()
        .set("Content-Type", body instanceof Json ? "application/json" : "text/plain");
    exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
    exchange.getResponseBody().write(bytes);
  }
}
