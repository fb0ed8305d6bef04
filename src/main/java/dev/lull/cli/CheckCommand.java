package dev.lull.cli;

import dev.lull.config.ConfigFile;
import dev.lull.json.Json;
import dev.lull.server.Config;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Validate the configuration, without a database.")
final class CheckCommand extends Subcommand {

  @Option(names = "--json", description = "Print JSON.")
  boolean json;

  @Override
  public void run() {
    Config checked = Config.read(ConfigFile.read(configPath(), terminal().environment()));
    if (json) {
      out()
          .println(
              Json.object("valid", true, "file", checked.origin(), "summary", checked.summary()));
    } else {
      checked.summary().forEach(out()::println);
      out().println(checked.origin() + " is valid");
    }
  }
}
