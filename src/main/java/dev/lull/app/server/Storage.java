package dev.lull.app.server;

import dev.lull.engine.cluster.Node;
import dev.lull.support.config.DatabaseSettings;
import dev.lull.support.database.Database;
import dev.lull.support.database.EmbeddedPostgres;
import org.jspecify.annotations.Nullable;

/** The database of a gateway, and the embedded server behind it if it has one. */
record Storage(Database database, @Nullable EmbeddedPostgres embedded, String description)
    implements AutoCloseable {

  static Storage open(DatabaseSettings settings) {
    if (settings.external() != null) {
      return new Storage(
          Database.open(settings.external()), null, "PostgreSQL at " + settings.external());
    }
    EmbeddedPostgres embedded = EmbeddedPostgres.start(settings.folder());
    try {
      Database database = Database.open(EmbeddedPostgres.address(settings.folder()));
      database.run(Node::expireOthers);
      return new Storage(database, embedded, "embedded PostgreSQL in " + settings.folder());
    } catch (RuntimeException e) {
      embedded.close();
      throw e;
    }
  }

  @Override
  public void close() {
    database.close();
    if (embedded != null) {
      embedded.close();
    }
  }
}
