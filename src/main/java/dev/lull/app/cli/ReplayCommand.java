package dev.lull.app.cli;

import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Deliver a range of ids or of time to one sink again.")
final class ReplayCommand extends ClientCommand {

  @Option(names = "--sink", required = true, paramLabel = "NAME")
  String sink = "";

  @Option(names = "--from-id", paramLabel = "ID", description = "The first event.")
  @Nullable Long fromId;

  @Option(
      names = "--to-id",
      paramLabel = "ID",
      description = "The last event. Default: the newest.")
  @Nullable Long toId;

  @Option(names = "--dry-run", description = "Only say how many events that would be.")
  boolean dryRun;

  @Mixin TimeRange times = new TimeRange();

  @Override
  void run(AdminClient gateway) {
    if (fromId == null && times.since == null) {
      throw new InvalidInputException("say where the replay starts, with --from-id or --since");
    }
    Json range =
        gateway.post(
            sinkPath(sink, "/replay"),
            Json.object(
                "from_id",
                fromId,
                "to_id",
                toId,
                "since",
                times.since(),
                "until",
                times.until(),
                "dry_run",
                dryRun));
    long count = range.at("count").asLong();
    String atMost = range.at("exact").asText().equals("true") ? "" : "at most ";
    if (count == 0) {
      report(range, "That range has no events to replay.");
    } else if (dryRun) {
      report(range, "It would replay " + atMost + counted(count, "event") + ".");
    } else {
      report(
          range,
          "Replaying events %s to %s to %s."
              .formatted(range.at("from_id"), range.at("to_id"), sink));
    }
  }
}
