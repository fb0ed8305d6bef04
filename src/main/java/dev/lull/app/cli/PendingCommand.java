package dev.lull.app.cli;

import dev.lull.support.json.Json;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "List open windows.")
final class PendingCommand extends ListCommand {

  @Mixin EventFilter.OfWindows filter = new EventFilter.OfWindows();

  @Override
  void run(AdminClient gateway) {
    report(
        list(gateway, filter.applyTo("/api/pending")),
        "No open windows.",
        Column.of("ID", "id"),
        Column.of("SOURCE", "source"),
        Column.of("RULE", "rule"),
        Column.of("KEY", "key"),
        Column.of("COUNT", "count"),
        new Column("CLOSES IN", PendingCommand::closesIn),
        Column.of("DATA", "data"));
  }

  private static String closesIn(Json window) {
    Duration left = Duration.between(Instant.now(), Instant.parse(window.at("flush_at").asText()));
    return left.isNegative()
        ? "now"
        : Times.format(left.plusMillis(999).truncatedTo(ChronoUnit.SECONDS));
  }
}
