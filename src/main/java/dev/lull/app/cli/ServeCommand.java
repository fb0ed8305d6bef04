package dev.lull.app.cli;

import dev.lull.app.server.FatalErrors;
import dev.lull.app.server.Lull;
import dev.lull.support.config.ConfigFile;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;

@Command(description = "Run the gateway.")
final class ServeCommand extends Subcommand {

  @Override
  public void run() {
    FatalErrors.exitOnThem();
    boolean fromStarter = usesStarter();
    if (fromStarter) {
      terminal()
          .err()
          .println(
              "There is no "
                  + ConfigFile.DEFAULT_PATH
                  + ", so this runs "
                  + ConfigFile.STARTER_NAME
                  + ". \"lull init\" writes it out for editing.");
    }
    // If the file is missing at a reload, that is an error. The starter file does not replace it.
    Lull.start(
        () -> fromStarter ? configFile() : ConfigFile.read(configPath(), terminal().environment()),
        lull -> {
          Signals.stopWith(lull::close);
          Signals.on("HUP", lull::reload);
        });
    // The process runs until a signal starts the shutdown hook.
    new CompletableFuture<Void>().join();
  }
}
