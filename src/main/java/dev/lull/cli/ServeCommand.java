package dev.lull.cli;

import dev.lull.config.ConfigFile;
import dev.lull.server.Config;
import dev.lull.server.Lull;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;

@Command(description = "Run the gateway.")
final class ServeCommand extends Subcommand {

  @Override
  public void run() {
    ConfigFile file = configFile();
    Config checked = Config.read(file);
    if (file.name().equals(ConfigFile.STARTER_NAME)) {
      terminal()
          .err()
          .println(
              "There is no "
                  + ConfigFile.DEFAULT_PATH
                  + ", so this runs "
                  + file
                  + ". \"lull init\" writes it out for editing.");
    }
    Lull.start(checked, lull -> Signals.stopWith(lull::close));
    // A signal ends the process, by way of the hook.
    new CompletableFuture<Void>().join();
  }
}
