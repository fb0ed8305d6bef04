package dev.lull.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import java.util.Scanner;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Remove an entity's data from every table, for good.")
final class EraseCommand extends ClientCommand {

  @Option(names = "--source", paramLabel = "NAME", required = true)
  String source = "";

  @Option(names = "--entity", paramLabel = "ID", required = true)
  String entity = "";

  @Option(names = "--dry-run", description = "Only say what would be removed.")
  boolean dryRun;

  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask at a terminal, even if other entities lose events.")
  boolean yes;

  @Override
  void run(AdminClient gateway) {
    if (!dryRun && !yes && Terminal.isWatched("stdin")) {
      confirm(erase(gateway, true).at("others"));
    }
    Json erased = erase(gateway, dryRun);
    if (json) {
      out().println(erased);
      return;
    }
    Table removed = new Table(dryRun ? "WOULD REMOVE" : "REMOVED", "COUNT");
    erased.at("removed").forEachMember(removed::add);
    removed.print(out(), "Nothing of this entity is stored.");
    Stream.concat(erased.at("others").elements(), erased.at("notes").elements())
        .forEach(sentence -> out().println(sentence.asText()));
  }

  private Json erase(AdminClient gateway, boolean onlyCount) {
    return gateway.post(
        "/api/erase", Json.object("source", source, "entity_id", entity, "dry_run", onlyCount));
  }

  private void confirm(Json others) {
    if (others.elements().findAny().isEmpty()) {
      return;
    }
    others.elements().forEach(sentence -> terminal().err().println(sentence.asText()));
    terminal().err().printf("Erase all the same? [y/N] ");
    if (new Scanner(terminal().in(), UTF_8).findWithinHorizon("[yY]", 1) == null) {
      throw new InvalidInputException("nothing was erased");
    }
  }
}
