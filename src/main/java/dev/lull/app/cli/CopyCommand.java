package dev.lull.app.cli;

import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.config.DatabaseSettings;
import dev.lull.support.database.DatabaseCopy;
import dev.lull.support.database.EmbeddedPostgres;
import dev.lull.support.text.InvalidInputException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Copy a stopped gateway's data to an empty PostgreSQL database.")
final class CopyCommand extends Subcommand {

  @Parameters(
      paramLabel = "URL",
      description = "The empty database, as postgres://user:password@host:5432/lull.")
  String url = "";

  @Override
  public void run() {
    DatabaseAddress target = DatabaseAddress.parse(url, null, null);
    DatabaseSettings settings = databaseSettings();
    long rows =
        settings.external() == null
            ? copyEmbedded(settings.folder(), target)
            : DatabaseCopy.copy(settings.external(), target);
    out()
        .println(
            "Copied "
                + rows
                + " rows to "
                + target
                + ". Set database.url to it before the next start.");
  }

  /** The embedded server cannot start while a gateway uses it, so the copy misses no event. */
  private static long copyEmbedded(Path folder, DatabaseAddress target) {
    if (!Files.isDirectory(folder)) {
      throw new InvalidInputException("there is no embedded database in " + folder);
    }
    try (EmbeddedPostgres server = EmbeddedPostgres.start(folder)) {
      return DatabaseCopy.copy(EmbeddedPostgres.address(folder), target);
    }
  }
}
