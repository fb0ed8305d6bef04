package dev.lull.app.cli;

import dev.lull.support.expression.Escape;
import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    description =
        "Have a source that fetches poll now, or delete its cursor and snapshots so that it starts afresh.")
final class SourceCommand extends ClientCommand {

  enum Action {
    POLL,
    RESET
  }

  @Parameters(index = "0", paramLabel = "poll|reset")
  Action action = Action.POLL;

  @Parameters(index = "1", paramLabel = "NAME")
  String source = "";

  @Override
  void run(AdminClient gateway) {
    String path = "/api/sources/" + Escape.URL.apply(source) + "/" + Text.word(action);
    report(
        gateway.post(path, Json.EMPTY_OBJECT),
        action == Action.POLL
            ? "Asked " + source + " to poll now; \"lull status\" shows how it went."
            : "Reset " + source + "; it starts as on its first run.");
  }
}
