package dev.lull.app.cli;

import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Say what became of an event, or of an entity's events, oldest first.")
final class WhyCommand extends ClientCommand {

  @Parameters(
      arity = "0..1",
      paramLabel = "ID",
      description =
          "The id that a sender gave an event, an entity, or else a released event's number.")
  @Nullable String either;

  @Option(names = "--event-id", paramLabel = "ID", description = "The id that its sender gave it.")
  @Nullable String eventId;

  @Option(names = "--entity", paramLabel = "ID")
  @Nullable String entity;

  @Option(names = "--source", paramLabel = "NAME", description = "Default: every source.")
  @Nullable String source;

  @Option(
      names = {"-n", "--limit"},
      paramLabel = "N",
      description = "How many of the latest steps to list. Default: 100.")
  int limit = 100;

  @Override
  void run(AdminClient gateway) {
    if (Stream.of(either, eventId, entity).filter(Objects::nonNull).count() != 1) {
      throw new InvalidInputException("give one id: by itself, or as --event-id or --entity");
    }
    List<Json> steps = new ArrayList<>();
    if (entity == null) {
      steps.addAll(history(gateway, "event_id", either == null ? eventId : either));
    }
    if (eventId == null) {
      steps.addAll(history(gateway, "entity_id", either == null ? entity : either));
    }
    if (steps.isEmpty() && either != null && either.matches("#?\\d{1,18}")) {
      steps.addAll(historyOfNumber(gateway, Long.parseLong(either.replace("#", ""))));
    }
    report(
        steps.stream()
            .distinct()
            .sorted(Comparator.comparing(step -> Instant.parse(step.at("at").asText())))
            .toList(),
        "Lull has no record of it. It may have been erased, be older than database.retention_days, or never have been accepted (see \"lull refused\").",
        Column.time("AT", "at"),
        Column.of("SOURCE", "source"),
        Column.of("RULE", "rule"),
        Column.of("FATE", "fate"),
        Column.of("COUNT", "count"),
        Column.of("EVENT", "event"),
        Column.of("WHAT HAPPENED", "detail"));
  }

  private List<Json> historyOfNumber(AdminClient gateway, long number) {
    // The list runs from the newest down, so its first event below the next number may be this one.
    String path = AdminClient.path("/api/events", "after", number + 1, "limit", 1);
    return gateway
        .get(path)
        .at("items")
        .elements()
        .filter(event -> event.at("id").asLong() == number)
        .flatMap(event -> history(gateway, "event_id", event.at("event_id").asText()).stream())
        .filter(step -> step.at("event").equals(Json.of(number)))
        .toList();
  }

  private List<Json> history(AdminClient gateway, String by, @Nullable String id) {
    List<Json> steps =
        gateway
            .get(AdminClient.path("/api/history", by, id, "source", source, "limit", limit))
            .at("items")
            .elements()
            .toList();
    if (steps.size() == limit) {
      terminal().err().println("These are the latest " + limit + "; --limit lists more.");
    }
    return steps;
  }
}
