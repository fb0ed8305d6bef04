package dev.lull.sink.sse;

import dev.lull.config.Section;
import dev.lull.config.Setting;
import dev.lull.delivery.Filter;
import dev.lull.delivery.Sink;
import dev.lull.delivery.SinkContext;
import dev.lull.delivery.SinkType;
import dev.lull.http.AccessPolicy;
import dev.lull.http.Credential;
import dev.lull.http.Endpoint;
import dev.lull.http.Exchange;
import dev.lull.http.Problem;
import dev.lull.http.Reply;
import dev.lull.text.Patterns;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A sink that streams to whoever is connected. Each client keeps its own place in the log. */
public final class SseSink implements SinkType {

  private static final Duration DEFAULT_HEARTBEAT = Duration.ofSeconds(30);

  private final String path;
  private final Duration heartbeat;
  private final List<String> origins;
  private final Credential door;

  public SseSink(String name, Section section, AccessPolicy doors) {
    this.path = SinkType.path(name, section.find("path"), "");
    this.heartbeat =
        section.find("heartbeat_timeout").map(Setting::positiveDuration).orElse(DEFAULT_HEARTBEAT);
    this.origins =
        section.find("allow_origins").map(Setting::list).orElse(List.of()).stream()
            .map(origin -> origin.text().replaceFirst("/$", ""))
            .toList();
    this.door = doors.sink(section, origins);
  }

  private SseSink(String path, Credential door) {
    this.path = path;
    this.heartbeat = DEFAULT_HEARTBEAT;
    this.origins = List.of();
    this.door = door;
  }

  /** A stream of every event that is no configured sink, for operators. */
  public static Sink ofEverything(String path, Credential door) {
    return new Sink("api", "sse", Filter.ALL, new SseSink(path, door));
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
    SseHub hub = new SseHub(sink, heartbeat, context);
    return new Running() {
      @Override
      public void wake() {
        hub.logGrew();
      }

      @Override
      public Map<String, Endpoint> routes() {
        return Map.of(path, exchange -> connect(exchange, hub));
      }

      @Override
      public void hangUp() {
        hub.hangUp();
      }

      @Override
      public void close() {
        hub.close();
      }
    };
  }

  private void connect(Exchange exchange, SseHub hub) {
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
    door.check(exchange, new byte[0]);
    Optional<String> lastId =
        Optional.ofNullable(exchange.header("Last-Event-ID"))
            .filter(id -> !id.isEmpty())
            .or(() -> exchange.query("last_event_id"));
    if (lastId.isPresent() && !lastId.get().matches("\\d{1,18}")) {
      throw new Problem(400, "Last-Event-ID must be the id of an event");
    }
    Patterns types =
        exchange.query("event_type").map(glob -> new Patterns(List.of(glob))).orElse(Patterns.ALL);
    hub.add(new SseClient(exchange, types, lastId.map(Long::valueOf).orElse(null)));
  }
}
