package dev.lull.source.postgres;

import dev.lull.source.fetch.Fetcher;
import dev.lull.source.fetch.SlotStatus;
import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.expression.Escape;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.postgresql.replication.LogSequenceNumber;

/** The SQL of a source's replication slots, which keep the log that Lull has not yet stored. */
public final class ReplicationSlots {

  /**
   * @param isLost whether the server has removed log that the slot needed
   * @param isActive whether anybody is reading it
   * @param confirmed the point up to which the slot's reader has said that it has everything
   * @param endOfLog how far the server has written its log
   */
  record Slot(
      boolean isLost,
      boolean isActive,
      LogSequenceNumber confirmed,
      LogSequenceNumber endOfLog,
      long retainedBytes) {}

  private final SourceConnection database;

  ReplicationSlots(SourceConnection database) {
    this.database = database;
  }

  /**
   * Drops the slot of a source that is being reset.
   *
   * @param fetcher the source as it was last configured, which has the password
   * @return what the operator must do, if the slot could not be dropped
   */
  public static Optional<String> drop(SlotStatus slot, @Nullable Fetcher fetcher) {
    DatabaseAddress address =
        fetcher instanceof TablesFetcher tables && server(tables.address).equals(slot.server())
            ? tables.address
            : DatabaseAddress.parse("postgres://" + slot.server(), null, null);
    try (SourceConnection connection = new SourceConnection(address, Map.of())) {
      new ReplicationSlots(connection).drop(slot.name());
      return Optional.empty();
    } catch (SQLException e) {
      return Optional.of(
          "Its slot at %s could not be dropped (%s). Run there: %s"
              .formatted(slot.server(), SourceConnection.reason(e), removal(slot.name())));
    }
  }

  /** An address as it may be stored and shown, which is without its password and parameters. */
  static String server(DatabaseAddress address) {
    return (address.user() == null ? "" : Escape.URL.apply(address.user()) + "@") + address;
  }

  static String removal(String slot) {
    return "SELECT pg_drop_replication_slot('" + slot + "');";
  }

  Optional<Slot> find(String name) throws SQLException {
    return database
        .list(
            """
            SELECT wal_status = 'lost', coalesce(confirmed_flush_lsn, '0/0')::text, pg_current_wal_lsn()::text,
                   greatest(pg_current_wal_lsn() - restart_lsn, 0), active
            FROM pg_replication_slots WHERE slot_name = ? AND database = current_database()
            """,
            row ->
                new Slot(
                    row.getBoolean(1),
                    row.getBoolean("active"),
                    LogSequenceNumber.valueOf(row.getString(2)),
                    LogSequenceNumber.valueOf(row.getString(3)),
                    row.getLong(4)),
            name)
        .stream()
        .findAny();
  }

  /** The slots of this database whose names match a regular expression, and that nobody reads. */
  List<String> idle(String names) throws SQLException {
    return database.texts(
        "SELECT slot_name FROM pg_replication_slots WHERE slot_name ~ ? AND NOT active AND database = current_database()",
        names);
  }

  /**
   * Ends an earlier session of Lull's that still reads a slot. A node that froze or was cut off
   * would otherwise keep the slot until the server's timeout.
   */
  void evictFormerReader(String name) throws SQLException {
    database.texts(
        """
        SELECT pg_terminate_backend(pid, 5000) FROM pg_replication_slots JOIN pg_stat_activity ON pid = active_pid
        WHERE slot_name = ? AND application_name = ? AND usename = session_user
        """,
        name,
        SourceConnection.APPLICATION_NAME);
  }

  void drop(String name) throws SQLException {
    evictFormerReader(name);
    try {
      database.execute(removal(name));
    } catch (SQLException e) {
      boolean isGone = "42704".equals(e.getSQLState());
      if (!isGone) {
        throw e;
      }
    }
  }
}
