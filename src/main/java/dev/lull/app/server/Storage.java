package dev.lull.app.server;

import dev.lull.engine.cluster.Node;
import dev.lull.support.config.DatabaseSettings;
import dev.lull.support.database.Database;
import dev.lull.support.database.DatabaseServer;

/** The database of a gateway, and the embedded server behind it if it has one. */
record Storage(Database database, DatabaseServer server, String description)
    implements AutoCloseable {

  static Storage open(DatabaseSettings settings) {
    DatabaseServer server = DatabaseServer.start(settings);
    try {
      Database database = Database.open(server.address());
      if (settings.external() != null) {
        return new Storage(database, server, "PostgreSQL at " + settings.external());
      }
      database.run(Node::expireOthers);
      return new Storage(database, server, "embedded PostgreSQL in " + settings.folder());
    } catch (RuntimeException e) {
      server.close();
      throw e;
    }
  }

  @Override
  public void close() {
    database.close();
    server.close();
  }
}
