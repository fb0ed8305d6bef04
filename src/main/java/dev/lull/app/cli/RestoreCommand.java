package dev.lull.app.cli;

import dev.lull.support.database.BackupManifest;
import dev.lull.support.database.DatabaseServer;
import dev.lull.support.database.Restore;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Read a backup into the configured database, which must be empty.")
final class RestoreCommand extends Subcommand {

  @Parameters(paramLabel = "FILE", description = "A file that \"lull backup\" wrote.")
  Path file = Path.of("");

  @Override
  public void run() {
    // The file is checked first, so that a bad one does not even create an embedded database.
    Restore restore = Restore.of(file);
    BackupManifest backup = restore.manifest();
    try (DatabaseServer server = DatabaseServer.start(databaseSettings())) {
      String progress = "%,d of " + "%,d rows".formatted(backup.totalRows());
      List<String> leftOut =
          restore.into(server.address(), new RowCounter(terminal().err(), progress));
      out()
          .printf("Restored the backup of %s.%n", backup.takenAt().truncatedTo(ChronoUnit.SECONDS));
      if (!leftOut.isEmpty()) {
        out().println("Left out tables that are not Lull's: " + String.join(", ", leftOut));
      }
    }
  }
}
