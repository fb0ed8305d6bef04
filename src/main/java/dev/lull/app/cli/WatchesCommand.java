package dev.lull.app.cli;

import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "List the keys that watches have fired for or wait on, or cancel some.")
final class WatchesCommand extends ListCommand {

  enum Action {
    LIST,
    CANCEL
  }

  @Parameters(index = "0", arity = "0..1", paramLabel = "list|cancel")
  Action action = Action.LIST;

  @Parameters(index = "1..*", paramLabel = "ID", description = "Keys to cancel, by the list's ids.")
  List<UUID> ids = new ArrayList<>();

  @Option(names = "--source", paramLabel = "NAME")
  @Nullable String source;

  @Option(names = "--watch", paramLabel = "NAME")
  @Nullable String watch;

  @Option(names = "--key", paramLabel = "KEY")
  @Nullable String key;

  @Option(names = "--state", paramLabel = "waiting|fired")
  @Nullable String state;

  @Override
  void run(AdminClient gateway) {
    String path =
        AdminClient.path(
            "/api/watches", "source", source, "watch", watch, "key", key, "state", state);
    if (action == Action.CANCEL) {
      cancel(gateway, path);
    } else if (ids.isEmpty()) {
      show(list(gateway, path));
    } else {
      throw new InvalidInputException("ids go with cancel; to list one key, give --key");
    }
  }

  private void cancel(AdminClient gateway, String path) {
    if (ids.isEmpty() == (key == null)) {
      throw new InvalidInputException("say what to cancel, by ids or with --key");
    }
    List<?> chosen =
        key == null ? ids : list(gateway, path).stream().map(item -> item.at("id")).toList();
    Json answer = gateway.post("/api/watches/cancel", Json.object("ids", chosen));
    long count = answer.at("count").asLong();
    if (count == 0) {
      throw new InvalidInputException("no such key is being watched");
    }
    report(answer, "Cancelled " + counted(count, "watched key") + ".");
  }

  private void show(List<Json> keys) {
    report(
        keys,
        "No watched keys.",
        Column.of("ID", "id"),
        Column.of("SOURCE", "source"),
        Column.of("WATCH", "watch"),
        Column.of("KEY", "key"),
        Column.of("STATE", "state"),
        Column.of("COUNT", "count"),
        Column.time("LAST SEEN", "last_seen_at"),
        Column.time("FIRED", "fired_at"),
        Column.time("DUE", "due_at"));
  }
}
