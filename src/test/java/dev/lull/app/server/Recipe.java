package dev.lull.app.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.http.Hmac;
import dev.lull.testing.Client;
import dev.lull.testing.Ports;
import dev.lull.testing.Receiver;
import dev.lull.testing.TestGateway;
import dev.lull.testing.TestPostgres;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;

/** Runs a file of config/examples, with its waits cut short and its URLs at one receiver. */
final class Recipe implements AutoCloseable {

  static final String SECRET = "whsec_c2VjcmV0";

  final Receiver receiver = new Receiver();
  final TestGateway gateway;

  Recipe(String name, String window, Map<String, String> more) throws IOException {
    String yaml = Files.readString(Path.of("config/examples", name + ".yaml"));
    int port = Ports.free();
    Map<String, String> environment = new HashMap<>(more);
    environment.put("LULL_PORT", "" + port);
    Pattern.compile("\\$\\{(\\w+)}")
        .matcher(yaml)
        .results()
        .map(found -> found.group(1))
        .forEach(
            variable ->
                environment.put(variable, variable.endsWith("_URL") ? receiver.url() : SECRET));
    gateway =
        TestGateway.start(
            port,
            TestPostgres.newDatabase(),
            yaml.replaceAll("window: \\w+", "window: " + window),
            environment);
  }

  /** With windows that close only when the test says so. */
  Recipe(String name) throws IOException {
    this(name, "4m", Map.of());
  }

  void send(String source, String body) {
    gateway.ingest(source + "?token=" + SECRET, Client.json(body));
  }

  void sendAsGitHub(String event, String singleQuoted) {
    String body = Client.json(singleQuoted);
    gateway.ingest(
        "github", body, "X-GitHub-Event", event, "X-Hub-Signature-256", "sha256=" + sign("", body));
  }

  void sendAsStripe(String body) {
    long now = Instant.now().getEpochSecond();
    gateway.ingest("stripe", body, "Stripe-Signature", "t=" + now + ",v1=" + sign(now + ".", body));
  }

  /** Lets every open window reach its deadline. */
  void goQuiet() {
    // A new cache epoch has the gateway drop the deadlines that it knew.
    gateway.sql(
        "SELECT lock_writes(); UPDATE gateway SET cache_epoch = cache_epoch + 1; UPDATE pending_events SET flush_at = now(), wake_at = now()");
    // This takes a turn under the lock, so the gateway notices now and not at its next poll.
    gateway.admin("POST", "/quarantined/retry", Client.json("{'ids':['%s']}", UUID.randomUUID()));
    Wait.until(
        () ->
            assertThat(gateway.sql("SELECT key FROM pending_events WHERE flush_at < now()"))
                .isEmpty());
  }

  List<String> delivered(String sink) {
    gateway.awaitDrained(sink);
    return receiver.taken().stream().map(body -> body.toString().replace('"', '\'')).toList();
  }

  @Override
  public void close() {
    gateway.close();
    receiver.close();
  }

  private static String sign(String prefix, String body) {
    return new Hmac("sha256", Hmac.Encoding.HEX, List.of(SECRET.getBytes(UTF_8)))
        .sign(prefix, body.getBytes(UTF_8))
        .get(0);
  }
}
