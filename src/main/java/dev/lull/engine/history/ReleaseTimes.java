package dev.lull.engine.history;

import dev.lull.support.database.Sql;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds events by when they were released, with no index on the time. Times rise with ids, so it
 * bisects them, in each stretch between two steps back of the clock.
 */
public final class ReleaseTimes {

  private ReleaseTimes() {}

  /** Of the ids above {@code after}, those up to {@code lastEarlier} came before some time. */
  private record Stretch(long after, long lastEarlier, long through) {}

  /** Call it under the turn lock. */
  public static void noteSetBack(Sql sql) {
    sql.update(
        "UPDATE gateway SET set_back_after = set_back_after || ?::bigint", EventLog.head(sql));
  }

  /** An id below which no event was released at this time or later. */
  public static long firstSince(Sql sql, Instant time) {
    long first = 1;
    for (Stretch stretch : stretches(sql, time)) {
      first = stretch.lastEarlier + 1;
      if (stretch.lastEarlier < stretch.through) {
        break;
      }
    }
    return first;
  }

  /** An id above which no event was released before this time. */
  public static long lastBefore(Sql sql, Instant time) {
    return stretches(sql, time).stream()
        .filter(stretch -> stretch.lastEarlier > stretch.after)
        .mapToLong(Stretch::lastEarlier)
        .max()
        .orElse(0);
  }

  private static List<Stretch> stretches(Sql sql, Instant time) {
    List<Long> ends =
        new ArrayList<>(
            sql.list("SELECT unnest(set_back_after) AS id FROM gateway", row -> row.number("id")));
    ends.add(EventLog.head(sql));
    List<Stretch> stretches = new ArrayList<>();
    long after = 0;
    for (long through : ends) {
      stretches.add(new Stretch(after, bisect(sql, after, through, time), through));
      after = through;
    }
    return stretches;
  }

  private static long bisect(Sql sql, long after, long through, Instant time) {
    long low = after;
    long high = through;
    while (low < high) {
      long middle = (low + high + 1) >>> 1;
      boolean earlier =
          sql.first(
                  "SELECT created_at FROM events WHERE id BETWEEN ? AND ? ORDER BY id LIMIT 1",
                  row -> row.instant("created_at").isBefore(time),
                  middle,
                  through)
              .orElse(false);
      if (earlier) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }
}
