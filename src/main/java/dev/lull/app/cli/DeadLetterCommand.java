package dev.lull.app.cli;

import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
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

  @Command(description = "Queue dead letters again.")
  static final class Retry extends DeadLetterCommand {
    @Override
    void run(AdminClient gateway) {
      forEach(
          "/dead/retry",
          "Queued",
          path -> gateway.post(path, Json.EMPTY_OBJECT).at("count").asLong());
    }
  }

  @Command(description = "Give up on dead letters for good.")
  static final class Discard extends DeadLetterCommand {
    @Override
    void run(AdminClient gateway) {
      forEach("/dead", "Discarded", gateway::deleteAll);
    }
  }

  void forEach(String route, String verb, ToLongFunction<String> call) {
    if (events.isEmpty() != all) {
      throw new InvalidInputException("name events by their ids, or give --all");
    }
    String path = sinkPath(sink, route);
    long count =
        all
            ? call.applyAsLong(path)
            : events.stream()
                .map(event -> AdminClient.path(path, "event", event))
                .mapToLong(call)
                .sum();
    report(Json.object("count", count), verb + " " + counted(count, "dead letter") + ".");
  }
}
