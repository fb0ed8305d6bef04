package dev.lull.app.cli;

import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "List dead letters.")
final class DeadCommand extends ListCommand {

  @Option(names = "--sink", paramLabel = "NAME", description = "Default: every sink.")
  @Nullable String sink;

  @Override
  void run(AdminClient gateway) {
    List<String> sinks =
        sink != null
            ? List.of(sink)
            : gateway
                .get("/api/sinks")
                .at("items")
                .elements()
                .filter(status -> !status.at("dead_letters").asText().equals("0"))
                .map(status -> status.at("name").asText())
                .toList();
    report(
        sinks.stream().flatMap(name -> list(gateway, sinkPath(name, "/dead")).stream()).toList(),
        "No dead letters.",
        Column.of("SINK", "sink"),
        Column.of("EVENT", "event", "id"),
        Column.of("TYPE", "event", "event_type"),
        Column.of("ENTITY", "event", "entity_id"),
        Column.of("ATTEMPTS", "attempts"),
        Column.time("DIED", "died_at"),
        Column.of("LAST ERROR", "last_error"));
  }
}
