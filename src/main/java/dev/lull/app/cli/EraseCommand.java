package dev.lull.app.cli;

import dev.lull.support.json.Json;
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

  @Override
  void run(AdminClient gateway) {
    Json erased =
        gateway.post(
            "/api/erase", Json.object("source", source, "entity_id", entity, "dry_run", dryRun));
    if (json) {
      out().println(erased);
      return;
    }
    Table removed = new Table(dryRun ? "WOULD REMOVE" : "REMOVED", "COUNT");
    erased.at("removed").forEachMember(removed::add);
    removed.print(out(), "Nothing of this entity is stored.");
    erased.at("notes").elements().forEach(note -> out().println(note.asText()));
  }
}
