package dev.lull.app.cli;

import dev.lull.support.json.Json;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description =
        "Make dead letters of events that wait or are being retried, so that their entities move on.")
final class SkipCommand extends ClientCommand {

  @Option(names = "--sink", required = true, paramLabel = "NAME")
  String sink = "";

  @Parameters(paramLabel = "EVENT", arity = "1..*", description = "The ids of the events.")
  List<Long> events = new ArrayList<>();

  @Override
  void run(AdminClient gateway) {
    for (long event : events) {
      gateway.post(AdminClient.path(sinkPath(sink, "/skip"), "event", event), Json.EMPTY_OBJECT);
    }
    report(
        Json.object("count", events.size()),
        "Skipped " + counted(events.size(), "event") + "; \"lull dead\" lists the dead letters.");
  }
}
