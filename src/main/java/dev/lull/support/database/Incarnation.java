package dev.lull.support.database;

import dev.lull.support.database.DatabaseChange.Kind;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.jdbc.AutoSave;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One life of the database, within which nothing that was committed can be lost. A restart of the
 * server, a failover or a restore ends it. Every transaction starts with {@link #check}, so nothing
 * that a node has learnt in one incarnation can be acted on in the next.
 */
record Incarnation(UUID id) {

  private static final Logger log = LoggerFactory.getLogger(Incarnation.class);

  /**
   * Moves a sequence of ids past any that the lost writes can have drawn, at a million ids a
   * second. Clients keep these ids, so they must never come to mean something else.
   */
  private static final String SKIP_IDS =
      """
      SELECT setval(sequence, coalesce(pg_sequence_last_value(sequence), 0) + (
        SELECT 1000000 * ceil(1 + greatest(0, extract(epoch FROM clock_timestamp() - max(seen_at))))::bigint FROM nodes))
      FROM (SELECT ?::regclass AS sequence) given
      """;

  /** The stored incarnation, and how it differs from the database as it is now. */
  private record Stored(UUID id, boolean restarted, boolean restored, boolean failedOver) {}

  /**
   * Joins the present incarnation, or begins one if the stored one has ended. The transaction must
   * hold the lock of the migrations, which lets only one node at a time in here.
   *
   * @param lacksWrites tells whether the database lacks something that the caller saw committed
   */
  static Incarnation join(Connection transaction, Predicate<Sql> lacksWrites) throws SQLException {
    long timeline = timeline(transaction);
    // Within a savepoint, the row's xmin would not be the id of the transaction.
    transaction.unwrap(PGConnection.class).setAutosave(AutoSave.NEVER);
    Sql sql = Sql.within(transaction);
    Stored stored = read(sql, timeline);
    boolean lostWrites = lacksWrites.test(sql);

    if (stored != null && !stored.restarted && !stored.restored) {
      Optional<DatabaseChange> known =
          lostWrites ? DatabaseChange.noteLostWrites(sql, stored.id) : Optional.empty();
      known.ifPresent(change -> log.warn(change.message()));
      // A node that began this incarnation may have taken it for a mere restart.
      if (!lostWrites || known.isPresent()) {
        return new Incarnation(stored.id);
      }
    }
    Incarnation next = begin(sql, timeline);
    // Files that were put back look like a restart, and an old batch id must mark no new events.
    if (stored != null) {
      sql.number(SKIP_IDS, "pull_batches_id_seq");
    }
    if (stored != null && stored.failedOver && !stored.restored) {
      next.beginsAfter(Kind.FAILOVER, lostWrites, sql);
    } else if (lostWrites || (stored != null && stored.restored)) {
      next.beginsAfter(Kind.RESTORE, lostWrites, sql);
    }
    return next;
  }

  /** Has the next node take the tables for restored, even if their release knew no incarnations. */
  static void markAsRestored(Sql sql) {
    sql.update("DELETE FROM incarnation");
    sql.update("INSERT INTO incarnation VALUES (true, gen_random_uuid(), now(), 0, 0, '0')");
  }

  /**
   * Has the next node take the tables for complete, after they were copied with no node running.
   */
  static void markAsMoved(Sql sql) {
    sql.update("DELETE FROM incarnation");
  }

  /** A statement that fails unless this is still the database's incarnation. */
  String check() {
    return "SELECT require_incarnation('" + id + "')";
  }

  private void beginsAfter(Kind kind, boolean lostWrites, Sql sql) {
    // Under the write lock, no node is in the middle of drawing event ids.
    sql.execute("SELECT pg_advisory_xact_lock(1819634796, 'gateway'::regclass::int)");
    long lastEventId = sql.number("SELECT pg_sequence_last_value('events_id_seq')");
    sql.number(SKIP_IDS, "events_id_seq");
    log.warn(DatabaseChange.record(sql, id, kind, lostWrites, lastEventId).message());
  }

  private static @Nullable Stored read(Sql sql, long timeline) {
    return sql.first(
            """
            SELECT id, server_started_at <> pg_postmaster_start_time() AS restarted,
                   NOT (xmin = written_by AND tableoid = table_oid) AS restored, timeline
            FROM incarnation
            """,
            row ->
                new Stored(
                    row.uuid("id"),
                    row.flag("restarted"),
                    row.flag("restored"),
                    row.number("timeline") != timeline))
        .orElse(null);
  }

  private static Incarnation begin(Sql sql, long timeline) {
    UUID id = UUID.randomUUID();
    sql.update("DELETE FROM incarnation");
    sql.update(
        "INSERT INTO incarnation VALUES (true, ?, pg_postmaster_start_time(), ?, 'incarnation'::regclass, pg_current_xact_id()::xid)",
        id,
        timeline);
    return new Incarnation(id);
  }

  /** Just after a promotion, the last checkpoint is still on the former timeline. */
  private static long timeline(Connection connection) {
    try {
      return Long.parseLong(
          Schema.ask(
              connection,
              "SELECT greatest(timeline_id, min_recovery_end_timeline) FROM pg_control_checkpoint(), pg_control_recovery()"));
    } catch (SQLException withheld) {
      // A managed service may withhold these functions. Only a running node can then tell a loss.
      return 0;
    }
  }
}
