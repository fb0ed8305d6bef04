package dev.lull.sink;

import static java.util.Objects.requireNonNull;

import dev.lull.config.Section;
import dev.lull.config.Setting;
import dev.lull.delivery.Filter;
import dev.lull.delivery.PushSink;
import dev.lull.delivery.Sink;
import dev.lull.delivery.SinkType;
import dev.lull.http.AccessPolicy;
import dev.lull.sink.command.Command;
import dev.lull.sink.pull.PullSink;
import dev.lull.sink.sse.SseSink;
import dev.lull.sink.webhook.Webhook;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Reads the {@code sinks} section. */
public final class SinkReader {

  private interface Type {
    SinkType read(String name, Section section, AccessPolicy doors);
  }

  private static final Map<String, Type> TYPES =
      new TreeMap<>(
          Map.of(
              "webhook",
              (name, section, doors) -> new PushSink(section, new Webhook(section)),
              "command",
              (name, section, doors) -> new PushSink(section, new Command(section)),
              "http_pull",
              PullSink::new,
              "sse",
              SseSink::new));

  private static final Set<String> OWN_ROUTES =
      Set.of("api", "ingest", "healthcheck", "metrics", "console", "index.html", "error");

  private SinkReader() {}

  public static Sink read(String name, Setting entry, Set<String> sources, AccessPolicy doors) {
    if (OWN_ROUTES.contains(name.toLowerCase(Locale.ROOT))) {
      throw entry.error("/" + name + " is one of Lull's own routes; give the sink another name");
    }
    Section section = entry.section();
    String type = section.type(name, TYPES.keySet());
    Sink sink =
        new Sink(
            name,
            type,
            Filter.read(section, sources),
            requireNonNull(TYPES.get(type)).read(name, section, doors));
    section.rejectUnknownKeys();
    return sink;
  }
}
