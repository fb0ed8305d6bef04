package dev.lull.cli;

import dev.lull.json.Json;
import dev.lull.text.Times;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Command;

@Command(description = "Show sources, rules and sinks, and how much each holds.")
final class StatusCommand extends ClientCommand {

  @Override
  void run(AdminClient gateway) {
    Json status = gateway.get("/api/status");
    if (json) {
      out().println(status);
      return;
    }
    out()
        .printf(
            "Lull %s. Nodes: %s. Open windows: %s. Last event: %s.%n%n",
            status.at("version").asText(),
            status.at("nodes"),
            status.at("open_windows"),
            status.at("last_event_id"));
    Table rules = new Table("SOURCE", "TYPE", "RULE", "SETTINGS", "OPEN");
    for (Json source : status.at("sources").elements().toList()) {
      List<Json> own = source.at("rules").elements().toList();
      for (Json rule : own.isEmpty() ? List.of(Json.NULL) : own) {
        rules.add(
            source.at("name"),
            source.at("type"),
            rule.at("name"),
            rule.at("description"),
            rule.at("open_windows"));
      }
    }
    rules.print(out(), "No sources.");
    out().println();
    report(
        status.at("sinks").elements().toList(),
        new Table("SINK", "TYPE", "STATE", "BACKLOG", "OLDEST", "DEAD", "LAST ERROR"),
        sink ->
            new Object[] {
              sink.at("name"),
              sink.at("type"),
              sink.at("state"),
              sink.at("backlog"),
              age(sink.at("oldest_seconds")),
              sink.at("dead_letters"),
              sink.at("last_error")
            },
        "No sinks.");
  }

  private static String age(Json seconds) {
    return Times.format(Duration.ofSeconds(Math.round(Double.parseDouble(seconds.asText()))));
  }
}
