package dev.lull.app.cli;

import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    description =
        "Pause or resume a sink, or delete one that is no longer configured, with its backlog.")
final class SinkCommand extends ClientCommand {

  enum Action {
    PAUSE,
    RESUME,
    DELETE
  }

  @Parameters(index = "0", paramLabel = "pause|resume|delete")
  Action action = Action.PAUSE;

  @Parameters(index = "1", paramLabel = "NAME")
  String sink = "";

  @Override
  void run(AdminClient gateway) {
    if (action == Action.DELETE) {
      long count = gateway.deleteAll(sinkPath(sink, ""));
      report(Json.object("count", count), "Deleted " + sink + " and its backlog.");
    } else {
      Json answer = gateway.post(sinkPath(sink, "/" + Text.word(action)), Json.EMPTY_OBJECT);
      report(
          answer,
          action == Action.PAUSE
              ? "Paused " + sink + "; its events keep queueing."
              : "Resumed " + sink + ".");
    }
  }
}
