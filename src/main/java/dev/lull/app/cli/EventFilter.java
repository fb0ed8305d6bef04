package dev.lull.app.cli;

import dev.lull.support.json.Json;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that narrow any list of events or windows. */
class EventFilter {

  @Option(names = "--source", paramLabel = "NAME")
  @Nullable String source;

  @Option(names = "--type", paramLabel = "GLOB", description = "The event type.")
  @Nullable String type;

  @Option(names = "--entity", paramLabel = "ID")
  @Nullable String entity;

  String applyTo(String path) {
    return AdminClient.path(path, "source", source, "event_type", type, "entity_id", entity);
  }

  /** The options that narrow a list of windows. */
  static final class OfWindows extends EventFilter {

    @Option(names = "--rule", paramLabel = "NAME")
    @Nullable String rule;

    @Option(names = "--key", paramLabel = "KEY")
    @Nullable String key;

    @Override
    String applyTo(String path) {
      return AdminClient.path(super.applyTo(path), "rule", rule, "key", key);
    }

    Json toJson() {
      return Json.object(
          "source", source, "event_type", type, "entity_id", entity, "rule", rule, "key", key);
    }

    boolean isEmpty() {
      return Stream.of(source, type, entity, rule, key).allMatch(Objects::isNull);
    }
  }
}
