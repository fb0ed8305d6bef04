package dev.lull.sink;

import static java.util.Objects.requireNonNull;

import dev.lull.sink.command.Command;
import dev.lull.sink.delivery.Filter;
import dev.lull.sink.delivery.QueuePolicy;
import dev.lull.sink.delivery.Sink;
import dev.lull.sink.delivery.SinkType;
import dev.lull.sink.delivery.Transport;
import dev.lull.sink.delivery.push.PushSink;
import dev.lull.sink.email.EmailTransport;
import dev.lull.sink.kafka.KafkaTransport;
import dev.lull.sink.pull.PullSink;
import dev.lull.sink.sse.SseSink;
import dev.lull.sink.webhook.Webhook;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.config.Setting;
import dev.lull.support.http.AccessPolicy;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;

/** Reads the {@code sinks} section. */
public final class SinkReader {

  public static final Key<Map<String, Setting>> SINKS =
      Key.of("sinks", Kind.byType(SinkReader::keys), "Where released events go, by name.");
  public static final Key<Map<String, Setting>> SINK =
      Key.of("sink", Kind.byType(SinkReader::keys), "Another spelling of sinks.");

  private interface Reader {
    SinkType read(String name, Section section, AccessPolicy access);
  }

  /** A type of sink. Its keys are supplied lazily, so that an unused type loads no classes. */
  private record Type(Supplier<Keys> keys, Reader reader) {
    static Type pushing(Supplier<Keys> keys, Function<Section, Transport> transport) {
      return new Type(
          () -> QueuePolicy.KEYS.and(keys.get()),
          (name, section, access) -> new PushSink(section, transport.apply(section)));
    }
  }

  private static final Map<String, Type> TYPES =
      new TreeMap<>(
          Map.of(
              "webhook",
              Type.pushing(() -> Webhook.KEYS, Webhook::new),
              "command",
              Type.pushing(() -> Command.KEYS, Command::new),
              "kafka",
              Type.pushing(() -> KafkaTransport.KEYS, KafkaTransport::new),
              "email",
              new Type(
                  () -> QueuePolicy.KEYS.and(EmailTransport.KEYS),
                  (name, section, access) ->
                      new PushSink(section, new EmailTransport(name, section))),
              "http_pull",
              new Type(() -> PullSink.KEYS, PullSink::new),
              "sse",
              new Type(() -> SseSink.KEYS, SseSink::new)));

  private static final Key<String> TYPE = Key.of("type", Kind.TEXT, "The kind of sink.");
  private static final Set<String> INBOXCLAW_ONLY = Set.of("win11toast", "folder", "diary");

  private static final Set<String> OWN_ROUTES =
      Set.of("api", "ingest", "healthcheck", "livez", "metrics", "console", "index.html", "error");

  private SinkReader() {}

  /** The sinks of a file by name, under either spelling and still unread. */
  public static Map<String, Setting> entries(Section root) {
    if (root.has(SINKS) && root.has(SINK)) {
      throw root.error(SINK, "is another spelling of \"sinks\"; keep one of them");
    }
    return root.find(SINKS).or(() -> root.find(SINK)).orElse(Map.of());
  }

  /** The keys of each type of sink. */
  public static Map<String, Keys> keys() {
    Map<String, Keys> keys = new TreeMap<>();
    TYPES.forEach((name, type) -> keys.put(name, Filter.KEYS.and(type.keys.get())));
    return keys;
  }

  /** {@code sources} and {@code rules} are the names that a filter may use. */
  public static Sink read(
      String name, Setting entry, Set<String> sources, Set<String> rules, AccessPolicy access) {
    if (OWN_ROUTES.contains(name.toLowerCase(Locale.ROOT))) {
      throw entry.error("/" + name + " is one of Lull's own routes; give the sink another name");
    }
    Section section = entry.section();
    String written = section.find(TYPE).orElse(name);
    if (INBOXCLAW_ONLY.contains(written)) {
      throw section.error(
          "Lull has no "
              + written
              + " sink, as Inboxclaw does; a command sink can run a program that does the same");
    }
    String type = section.type(name, TYPES.keySet());
    Filter filter = Filter.read(section, sources, rules);
    SinkType kind = requireNonNull(TYPES.get(type)).reader.read(name, section, access);
    section.rejectUnknownKeys();
    // A sink shares its concurrency differently once a second source can reach it.
    return new Sink(name, type, filter, kind, section.fingerprint() + filter.takesSeveralSources());
  }
}
