package dev.lull.app.cli;

import dev.lull.support.database.Backup;
import dev.lull.support.database.BackupManifest;
import dev.lull.support.database.DatabaseServer;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Write a consistent copy of the database to a file, also while Lull runs.")
final class BackupCommand extends Subcommand {

  @Parameters(paramLabel = "FILE", description = "The file to write or replace.")
  Path file = Path.of("");

  @Override
  public void run() {
    try (DatabaseServer server = DatabaseServer.existing(databaseSettings())) {
      BackupManifest backup =
          Backup.write(server.address(), file, new RowCounter(terminal().err(), "%,d rows"));
      out().printf("Wrote %,d rows to %s.%n", backup.totalRows(), file);
    }
  }
}
