package dev.lull.app.cli;

import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Search released events, newest first, or show one with its state at each sink.")
final class EventsCommand extends ListCommand {

  @Mixin EventFilter filter = new EventFilter();

  @Option(names = "--event-id", paramLabel = "ID", description = "The id that its sender gave it.")
  @Nullable String eventId;

  @Mixin TimeRange range = new TimeRange();

  @Parameters(arity = "0..1", paramLabel = "ID", description = "Show this event.")
  @Nullable Long id;

  @Override
  void run(AdminClient gateway) {
    if (id != null) {
      show(gateway.get("/api/events/" + id));
      return;
    }
    List<Json> events =
        list(
            gateway,
            AdminClient.path(
                filter.applyTo("/api/events"),
                "event_id",
                eventId,
                "since",
                range.since(),
                "until",
                range.until()));
    report(events, "No events.", columns());
    if (events.isEmpty() && eventId != null) {
      terminal()
          .err()
          .println("It may not have been released by itself; \"lull why\" says what became of it.");
    }
  }

  static Column[] columns() {
    return new Column[] {
      Column.of("ID", "id"),
      Column.time("RELEASED", "created_at"),
      Column.of("SOURCE", "source", "name"),
      Column.of("TYPE", "event_type"),
      Column.of("ENTITY", "entity_id"),
      new Column("COUNT", EventsCommand::count),
      Column.of("DATA", "data")
    };
  }

  /** A sender can write to {@code meta} too, so its count is believed only behind a rule. */
  private static Json count(Json event) {
    Json counted = event.at("meta", "coalesced_count");
    return event.at("source", "rule").isNull() || counted.isNull() ? Json.of(1) : counted;
  }

  private void show(Json journey) {
    if (json) {
      out().println(journey);
      return;
    }
    journey
        .at("event")
        .forEachMember(
            (name, value) -> out().printf("%-12s %s%n", name, Text.brief(value.asText(), 2000)));
    out().println();
    report(
        journey.at("sinks").elements().toList(),
        "No sinks.",
        Column.of("SINK", "sink"),
        Column.of("STATE", "state"),
        Column.of("ATTEMPTS", "attempts"),
        Column.time("AT", "at"),
        Column.time("NEXT ATTEMPT", "next_attempt_at"),
        new Column("DETAIL", sink -> sink.at("reason").or(sink.at("last_error"))));
    showFailures(journey.at("sinks").elements().toList());
  }

  private void showFailures(List<Json> sinks) {
    if (sinks.stream()
        .allMatch(sink -> sink.at("failed_attempts").elements().findAny().isEmpty())) {
      return;
    }
    Table failures = new Table("SINK", "FAILED AT", "MS", "STATUS", "ANSWER");
    for (Json sink : sinks) {
      sink.at("failed_attempts")
          .elements()
          .forEach(
              attempt ->
                  failures.add(
                      sink.at("sink"),
                      Column.toTheSecond(attempt.at("at")),
                      attempt.at("millis"),
                      attempt.at("status"),
                      attempt.at("answer").asText().isEmpty()
                          ? attempt.at("reason")
                          : attempt.at("answer")));
    }
    out().println();
    failures.print(out(), "");
  }
}
