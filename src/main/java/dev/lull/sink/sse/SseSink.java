package dev.lull.sink.sse;

import dev.lull.sink.delivery.Filter;
import dev.lull.sink.delivery.Sink;
import dev.lull.sink.delivery.SinkContext;
import dev.lull.sink.delivery.SinkType;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.http.AccessPolicy;
import dev.lull.support.http.Credential;
import dev.lull.support.http.Exchange;
import dev.lull.support.http.Problem;
import dev.lull.support.http.Reply;
import dev.lull.support.text.Patterns;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** A sink that streams to whoever is connected. Each client keeps its own place in the log. */
public final class SseSink implements SinkType {

  private static final int MAX_CLIENTS = 10_000;
  private static final Duration DEFAULT_HEARTBEAT = Duration.ofSeconds(30);

  private static final Key<String> PATH =
      Key.of("path", Kind.TEXT, "The stream's route under the sink's name.").orElse("/");
  private static final Key<Duration> HEARTBEAT =
      Key.of(
              "heartbeat_timeout",
              Kind.POSITIVE_DURATION,
              "After this much silence a heartbeat is sent.")
          .orElse(Times.format(DEFAULT_HEARTBEAT));
  private static final Key<List<String>> ORIGINS =
      Key.of(
              "allow_origins",
              Kind.TEXT.list(),
              "The origins of web pages that may read the stream.")
          .orElse("[]");

  public static final Keys KEYS = AccessPolicy.KEYS.and(PATH, HEARTBEAT, ORIGINS);

  private final String path;
  private final Duration heartbeat;
  private final List<String> origins;
  private final Credential credential;

  public SseSink(String name, Section section, AccessPolicy access) {
    this.path = SinkType.path(name, section, PATH);
    this.heartbeat = section.require(HEARTBEAT);
    this.origins =
        section.require(ORIGINS).stream().map(origin -> origin.replaceFirst("/$", "")).toList();
    this.credential = access.sink(section, origins);
  }

  private SseSink(String path, Credential credential) {
    this.path = path;
    this.heartbeat = DEFAULT_HEARTBEAT;
    this.origins = List.of();
    this.credential = credential;
  }

  /** A stream of every event that is no configured sink, for operators. */
  public static Sink ofEverything(String path, Credential credential, String fingerprint) {
    return new Sink("api", "sse", Filter.ALL, new SseSink(path, credential), fingerprint);
  }

  @Override
  public String target() {
    return path;
  }

  @Override
  public boolean queues() {
    return false;
  }

  @Override
  public Running open(Sink sink, SinkContext context) {
    return new SseHub(sink, this, MAX_CLIENTS, context);
  }

  Duration heartbeat() {
    return heartbeat;
  }

  void connect(Exchange exchange, Consumer<SseClient> hub) {
    String origin = exchange.header("Origin");
    if (origin != null && (origins.contains(origin) || origins.contains("*"))) {
      exchange
          .response()
          .getHeaders()
          .put("Access-Control-Allow-Origin", origin)
          .put("Vary", "Origin");
      if (exchange.method().equals("OPTIONS")) {
        exchange.reply(
            Reply.OK.with(
                "Access-Control-Allow-Headers", "Authorization, Last-Event-ID, Cache-Control"));
        return;
      }
    }
    exchange.requireMethod("GET");
    credential.check(exchange);
    Optional<String> lastId =
        Optional.ofNullable(exchange.header("Last-Event-ID"))
            .filter(id -> !id.isEmpty())
            .or(() -> exchange.query("last_event_id"));
    if (lastId.isPresent() && !lastId.get().matches("\\d{1,18}")) {
      throw new Problem(400, "Last-Event-ID must be the id of an event");
    }
    Patterns types =
        exchange.query("event_type").map(glob -> new Patterns(List.of(glob))).orElse(Patterns.ALL);
    hub.accept(new SseClient(exchange, types, lastId.map(Long::valueOf).orElse(null)));
  }
}
