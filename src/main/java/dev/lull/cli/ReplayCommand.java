package dev.lull.cli;

import dev.lull.json.Json;
import dev.lull.text.InvalidInputException;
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
                "from_id", fromId, "to_id", toId, "since", times.since(), "until", times.until()));
    boolean empty = range.at("from_id").asLong() > range.at("to_id").asLong();
    report(
        range,
        empty
            ? "No events are in that range."
            : "Replaying events %s to %s to %s."
                .formatted(range.at("from_id"), range.at("to_id"), sink));
  }
}
