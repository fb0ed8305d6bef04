package dev.lull.cli;

import dev.lull.json.Json;
import dev.lull.text.Times;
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
        new Table("ID", "SOURCE", "RULE", "KEY", "COUNT", "CLOSES IN", "DATA"),
        window ->
            new Object[] {
              window.at("id"),
              window.at("source"),
              window.at("rule"),
              window.at("key"),
              window.at("count"),
              closesIn(window),
              window.at("data")
            },
        "No open windows.");
  }

  private static String closesIn(Json window) {
    Duration left = Duration.between(Instant.now(), Instant.parse(window.at("flush_at").asText()));
    return left.isNegative()
        ? "now"
        : Times.format(left.plusMillis(999).truncatedTo(ChronoUnit.SECONDS));
  }
}
