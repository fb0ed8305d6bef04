package dev.lull.app.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "List events that their rule could not judge, newest first.")
final class RejectedCommand extends ListCommand {

  @Mixin EventFilter filter = new EventFilter();

  @Override
  void run(AdminClient gateway) {
    report(
        list(gateway, filter.applyTo("/api/rejected")),
        "No rejected events.",
        Column.of("ID", "id"),
        Column.time("RECEIVED", "created_at"),
        Column.of("SOURCE", "source"),
        Column.of("TYPE", "event_type"),
        Column.of("ENTITY", "entity_id"),
        Column.of("REASON", "reason"));
  }
}
