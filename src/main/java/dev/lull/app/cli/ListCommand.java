package dev.lull.app.cli;

import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import java.util.List;
import picocli.CommandLine.Option;

/** A command that lists a bounded number of things. */
abstract class ListCommand extends ClientCommand {

  @Option(
      names = {"-n", "--limit"},
      paramLabel = "N",
      description = "How many to list. Default: 50.")
  int limit = 50;

  List<Json> list(AdminClient gateway, String path) {
    if (limit < 1) {
      throw new InvalidInputException("--limit must be at least 1");
    }
    List<Json> items =
        gateway.list(
            path,
            limit + 1L,
            () ->
                terminal()
                    .err()
                    .println("Still searching. An entity, an id or a time is found faster."));
    if (items.size() <= limit) {
      return items;
    }
    terminal().err().println("There are more than these " + limit + "; --limit lists more.");
    return items.subList(0, items.size() - 1);
  }
}
