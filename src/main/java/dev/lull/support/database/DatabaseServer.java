package dev.lull.support.database;

import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.config.DatabaseSettings;
import dev.lull.support.text.InvalidInputException;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/**
 * The server that the {@code database} section names.
 *
 * @param started the embedded server, if it was started for this use and so stops with it
 */
public record DatabaseServer(DatabaseAddress address, @Nullable EmbeddedPostgres started)
    implements AutoCloseable {

  /** An embedded server is created if need be. Starting it fails while a gateway uses it. */
  public static DatabaseServer start(DatabaseSettings settings) {
    if (settings.external() != null) {
      return new DatabaseServer(settings.external(), null);
    }
    EmbeddedPostgres embedded = EmbeddedPostgres.start(settings.folder());
    return new DatabaseServer(EmbeddedPostgres.address(settings.folder()), embedded);
  }

  /** An embedded server is never created, and is started only if it is not running. */
  public static DatabaseServer existing(DatabaseSettings settings) {
    if (settings.external() == null && !Files.isDirectory(settings.folder())) {
      throw new InvalidInputException("there is no embedded database in " + settings.folder());
    }
    if (settings.external() == null && EmbeddedPostgres.isRunning(settings.folder())) {
      return new DatabaseServer(EmbeddedPostgres.address(settings.folder()), null);
    }
    return start(settings);
  }

  @Override
  public void close() {
    if (started != null) {
      started.close();
    }
  }
}
