package dev.lull.app.cli;

import dev.lull.app.server.Config;
import dev.lull.support.config.Schemas;
import picocli.CommandLine.Command;
import tools.jackson.databind.json.JsonMapper;

@Command(description = "Print a JSON Schema of the configuration, for editors.")
final class SchemaCommand extends Subcommand {

  @Override
  public void run() {
    out()
        .println(JsonMapper.shared().readTree(Schemas.of(Config.KEYS).toString()).toPrettyString());
  }
}
