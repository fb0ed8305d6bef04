package dev.lull.engine.retention;

import dev.lull.support.database.Database;
import dev.lull.support.database.Sql;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Deletes the old events that no {@link DataOwner} still needs. Its scan passes each needed event
 * once, and goes back only when one has been freed, so a large backlog is not read again and again.
 */
final class EventTrimmer {

  /** A delivery may commit this long after the time that it records. */
  private static final Duration COMMIT_LAG = Duration.ofMinutes(1);

  private final Database database;
  private final Duration retention;
  private final List<DataOwner> owners;

  /** Each old event up to this id is either deleted or still needed. */
  private long scannedThrough;

  private Instant checkedAt = Instant.EPOCH;
  private boolean scanning;

  EventTrimmer(Database database, Duration retention, List<DataOwner> owners) {
    this.database = database;
    this.retention = retention;
    this.owners = owners;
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
    for (DataOwner owner : owners) {
      owner
          .firstFreed(sql, scannedThrough, checkedAt.minus(COMMIT_LAG))
          .ifPresent(freed -> scannedThrough = Math.min(scannedThrough, freed - 1));
    }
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
            owners.stream().mapToLong(owner -> owner.readThrough(sql)).min().orElse(Long.MAX_VALUE),
            Retention.BATCH,
            retention.toString());
    if (through > 0) {
      sql.update(
          """
          WITH gone AS (DELETE FROM events e WHERE id > ? AND id <= ? AND %s RETURNING id)
          UPDATE gateway SET trimmed_through = (SELECT max(id) FROM gone)
          WHERE trimmed_through < (SELECT max(id) FROM gone)
          """
              .formatted(
                  owners.stream()
                      .map(DataOwner::doesNotNeedEvent)
                      .collect(Collectors.joining(") AND (", "(", ")"))),
          scannedThrough,
          through);
      owners.forEach(owner -> owner.afterTrimming(sql, scannedThrough, through));
    }
    return through;
  }
}
