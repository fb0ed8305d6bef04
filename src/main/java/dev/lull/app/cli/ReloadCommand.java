package dev.lull.app.cli;

import dev.lull.support.json.Json;
import picocli.CommandLine.Command;

@Command(
    description = "Have one running node apply its configuration file, and the secrets it names.")
final class ReloadCommand extends ClientCommand {

  @Override
  void run(AdminClient gateway) {
    Json reloaded = gateway.post("/api/reload", Json.EMPTY_OBJECT);
    report(reloaded, reloaded.at("message").asText());
  }
}
