package dev.lull.retention;

import dev.lull.concurrent.Throttle;
import dev.lull.database.Database;
import dev.lull.database.Tallies;
import java.time.Duration;

/** Removes what is no longer needed, a small batch a transaction. Any node may run it. */
public final class Retention {

  static final int BATCH = 2000;

  private static final Duration IDLE = Duration.ofSeconds(5);

  private final Database database;
  private final String retention;
  private final EventTrimmer events;
  private final Throttle trimming = new Throttle(Duration.ofSeconds(20));
  private boolean behind;

  public Retention(Database database, Duration retention) {
    this.database = database;
    this.retention = "interval '" + retention + "'";
    this.events = new EventTrimmer(database, retention);
  }

  /** Returns how long to wait before the next run. */
  public Duration runOnce() {
    database.run(Tallies::compact);
    behind = (behind || trimming.allows()) && trimAll();
    return behind ? Duration.ZERO : IDLE;
  }

  /** Returns whether there is more. */
  private boolean trimAll() {
    boolean more = events.trimSome();
    for (int source :
        database.transaction(sql -> sql.list("SELECT id FROM sources", row -> row.integer("id")))) {
      // A seen id is also its event's history.
      more |=
          trim(
              "seen_ids",
              "source_id = %1$d AND seen_at < now() - (SELECT greatest(dedupe_window, %2$s) FROM sources WHERE id = %1$d)"
                  .formatted(source, retention));
    }
    more |= trim("fates", "at < now() - " + retention);
    more |= trim("rejected_events", "created_at < now() - " + retention);
    more |= trim("refused_requests", "at < now() - " + retention);
    more |= trim("remembered_keys", "forget_at < now()");
    more |= trim("pull_batches", "created_at < now() - interval '7 days'");
    more |= trim("activity", "at < now() - interval '1 hour'");
    more |= trim("nodes", "alive_until < (SELECT max(seen_at) FROM nodes) - interval '1 hour'");
    return more;
  }

  private boolean trim(String table, String condition) {
    String statement =
        """
        DELETE FROM %1$s WHERE ctid = ANY (ARRAY(
          SELECT ctid FROM %1$s WHERE %2$s LIMIT %3$d FOR UPDATE SKIP LOCKED))
        """
            .formatted(table, condition, BATCH);
    return database.transaction(sql -> sql.update(statement)) == BATCH;
  }
}
