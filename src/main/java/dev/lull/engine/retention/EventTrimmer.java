package dev.lull.engine.retention;

import dev.lull.sink.delivery.queue.DeliveryRecords;
import dev.lull.support.database.Database;
import dev.lull.support.database.Sql;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * Removes old events that no sink still needs. It passes over each held one once, and goes back
 * only when a sink has let go of one, so a large backlog is not read again and again.
 */
final class EventTrimmer {

  /** A delivery may commit this long after the time that it records. */
  private static final Duration COMMIT_LAG = Duration.ofMinutes(1);

  private final Database database;
  private final Duration retention;

  /** The old events up to here that are left are owed or dead. */
  private long scannedThrough;

  private Instant checkedAt = Instant.EPOCH;
  private List<Integer> sinks = List.of();
  private boolean scanning;

  EventTrimmer(Database database, Duration retention) {
    this.database = database;
    this.retention = retention;
  }

  /** Returns whether there is more. */
  boolean trimSome() {
    if (!scanning) {
      database.run(this::goBackToFreed);
    }
    long through = database.transaction(this::deleteNext);
    scanning = through - scannedThrough >= Retention.BATCH;
    scannedThrough = Math.max(scannedThrough, through);
    return scanning;
  }

  private void goBackToFreed(Sql sql) {
    Instant now = sql.now();
    List<Integer> present = sql.list("SELECT id FROM sinks", row -> row.integer("id"));
    if (!present.containsAll(sinks)) {
      scannedThrough = 0;
    } else if (scannedThrough > 0) {
      DeliveryRecords.firstFreed(sql, scannedThrough, checkedAt.minus(COMMIT_LAG))
          .ifPresent(freed -> scannedThrough = freed - 1);
    }
    sinks = present;
    checkedAt = now;
  }

  /** Returns the last id that it looked at, or 0. */
  private long deleteNext(Sql sql) {
    long through =
        sql.number(
            """
            SELECT max(id) FROM (SELECT id, created_at FROM events WHERE id > ? AND id <= ? ORDER BY id LIMIT ?) page
            WHERE created_at < now() - ?::interval
            """,
            scannedThrough,
            DeliveryRecords.floor(sql),
            Retention.BATCH,
            retention.toString());
    if (through > 0) {
      sql.update(
          """
          WITH gone AS (DELETE FROM events e WHERE id > ? AND id <= ? AND %s RETURNING id)
          UPDATE gateway SET trimmed_through = (SELECT max(id) FROM gone)
          WHERE trimmed_through < (SELECT max(id) FROM gone)
          """
              .formatted(DeliveryRecords.NOT_HELD),
          scannedThrough,
          through);
      DeliveryRecords.trim(sql, scannedThrough, through);
    }
    return through;
  }
}
