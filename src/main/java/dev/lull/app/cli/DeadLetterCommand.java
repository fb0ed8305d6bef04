package dev.lull.app.cli;

import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Acts on some or all of a sink's dead letters. */
abstract class DeadLetterCommand extends ClientCommand {

  @Option(names = "--sink", required = true, paramLabel = "NAME")
  String sink = "";

  @Option(names = "--all", description = "Every dead letter of the sink.")
  boolean all;

  @Parameters(paramLabel = "EVENT", description = "Events, as \"lull dead\" lists them.")
  List<Long> events = new ArrayList<>();

  @Command(
      description =
          "Queue dead letters again. They arrive after newer events of their entities, unless the sink's supersede drops them.")
  static final class Retry extends DeadLetterCommand {

    @Option(
        names = "--dry-run",
        description = "Only count them, and those that a newer event has overtaken.")
    boolean dryRun;

    @Override
    void run(AdminClient gateway) {
      List<Json> counts = paths("/dead/count").map(gateway::get).toList();
      long count =
          sum(
              dryRun
                  ? counts
                  : paths("/dead/retry")
                      .map(path -> gateway.post(path, Json.EMPTY_OBJECT))
                      .toList(),
              "count");
      long overtaken = sum(counts, "overtaken");
      String words =
          (dryRun ? "That would queue " : "Queued ") + counted(count, "dead letter") + ".";
      if (overtaken > 0) {
        long examined = sum(counts, "examined");
        words +=
            " For %d of %s, a newer event of the same entity has already been delivered. A retry may overwrite that, unless the sink's supersede drops it; \"lull replay\" sends the newer events again."
                .formatted(
                    overtaken, examined < sum(counts, "count") ? "the oldest " + examined : "them");
      }
      report(Json.object("count", count, "overtaken", overtaken), words);
    }

    private static long sum(List<Json> answers, String field) {
      return answers.stream().mapToLong(answer -> answer.at(field).asLong()).sum();
    }
  }

  @Command(description = "Give up on dead letters for good.")
  static final class Discard extends DeadLetterCommand {
    @Override
    void run(AdminClient gateway) {
      long count = paths("/dead").mapToLong(gateway::deleteAll).sum();
      report(Json.object("count", count), "Discarded " + counted(count, "dead letter") + ".");
    }
  }

  /** The route once for all letters, or once for each that was named. */
  Stream<String> paths(String route) {
    if (events.isEmpty() != all) {
      throw new InvalidInputException("name events by their ids, or give --all");
    }
    String path = sinkPath(sink, route);
    return all
        ? Stream.of(path)
        : events.stream().map(event -> AdminClient.path(path, "event", event));
  }
}
