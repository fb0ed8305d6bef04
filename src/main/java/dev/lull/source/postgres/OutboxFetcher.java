package dev.lull.source.postgres;

import dev.lull.source.fetch.Progress;
import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.config.Key;
import dev.lull.support.database.Sql;
import java.sql.SQLException;
import java.util.Map;

/** Takes the rows that an application inserts into an outbox table, and then deletes them. */
final class OutboxFetcher implements PostgresFetcher {

  static final Key<TableName> OUTBOX =
      Key.of(
          "outbox",
          TableName.KIND,
          "A table into which the application inserts events. Lull deletes each row once it is stored.");

  private final DatabaseAddress address;
  private final TableName table;

  OutboxFetcher(DatabaseAddress address, TableName table) {
    this.address = address;
    this.table = table;
  }

  @Override
  public String setupSql() {
    String role = address.user() == null ? "lull" : Sql.identifier(address.user());
    return """
        -- Run this in the database %1$s, as the role that is to own the table.
        %2$s;
        GRANT USAGE ON SCHEMA %3$s TO %5$s;
        GRANT SELECT, DELETE ON %4$s TO %5$s;"""
        .formatted(
            address,
            OutboxTable.createSql(table),
            Sql.identifier(table.schema()),
            table.sql(),
            role);
  }

  @Override
  public Session open(Progress progress) {
    progress.belongsTo(address + " " + table);
    try {
      return new OutboxSession(new SourceConnection(address, Map.of()), address, table, progress);
    } catch (SQLException e) {
      throw SourceConnection.explain(e, address);
    }
  }
}
