package dev.lull.app.cli;

import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "List the windows that could not be closed, or retry or discard them.")
final class QuarantineCommand extends ListCommand {

  enum Action {
    LIST,
    RETRY,
    DISCARD
  }

  @Parameters(index = "0", arity = "0..1", paramLabel = "list|retry|discard")
  Action action = Action.LIST;

  @Parameters(index = "1..*", paramLabel = "ID", description = "Windows, as the list has them.")
  List<UUID> ids = new ArrayList<>();

  @Option(names = "--all", description = "Every quarantined window.")
  boolean all;

  @Override
  void run(AdminClient gateway) {
    if (action == Action.LIST) {
      show(list(gateway, "/api/quarantined"));
      return;
    }
    if (ids.isEmpty() != all) {
      throw new InvalidInputException("name windows by their ids, or give --all");
    }
    Json answer =
        gateway.post(
            "/api/quarantined/" + Text.word(action),
            all ? Json.object("all", true) : Json.object("ids", ids));
    long count = answer.at("count").asLong();
    if (count == 0 && !all) {
      throw new InvalidInputException(
          action == Action.RETRY
              ? "no window was released: it failed again, or is not in quarantine"
              : "no such window is in quarantine");
    }
    report(
        answer,
        (action == Action.RETRY ? "Retried " : "Discarded ") + counted(count, "window") + ".");
  }

  private void show(List<Json> windows) {
    report(
        windows,
        "No quarantined windows.",
        Column.of("ID", "id"),
        Column.of("SOURCE", "source"),
        Column.of("RULE", "rule"),
        Column.of("KEY", "key"),
        Column.of("COUNT", "count"),
        Column.time("SINCE", "quarantined_at"),
        Column.of("REASON", "reason"));
  }
}
