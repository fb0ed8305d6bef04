package dev.lull.cli;

import dev.lull.json.Json;
import java.util.List;
import picocli.CommandLine.Option;

/** A command that lists a bounded number of things. */
abstract class ListCommand extends ClientCommand {

  @Option(
      names = {"-n", "--limit"},
      paramLabel = "N",
      description = "How many to list. Default: 50.")
  long limit = 50;

  List<Json> list(AdminClient gateway, String path) {
    List<Json> items = gateway.list(path, limit + 1);
    if (items.size() <= limit) {
      return items;
    }
    terminal().err().println("There are more than these " + limit + "; --limit lists more.");
    return items.subList(0, items.size() - 1);
  }
}
