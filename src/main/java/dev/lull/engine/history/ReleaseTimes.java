package dev.lull.engine.history;

import dev.lull.support.database.Sql;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds events by when they were released, with no index on the time. Times rise with ids except
 * where the clock was set back, so it does a binary search in each range of ids between such
 * places.
 */
public final class ReleaseTimes {

  private ReleaseTimes() {}

  /** A range of ids whose times rise. Those up to {@code lastEarlier} precede the time sought. */
  private record Range(long after, long lastEarlier, long through) {}

  /** Records that the clock was set back. The caller must hold the write lock. */
  public static void noteSetBack(Sql sql) {
    sql.update(
        "UPDATE gateway SET set_back_after = set_back_after || ?::bigint", EventLog.head(sql));
  }

  /** An id below which no event was released at this time or later. */
  public static long firstSince(Sql sql, Instant time) {
    long first = 1;
    for (Range range : ranges(sql, time)) {
      first = range.lastEarlier + 1;
      if (range.lastEarlier < range.through) {
        break;
      }
    }
    return first;
  }

  /** An id above which no event was released before this time. */
  public static long lastBefore(Sql sql, Instant time) {
    return ranges(sql, time).stream()
        .filter(range -> range.lastEarlier > range.after)
        .mapToLong(Range::lastEarlier)
        .max()
        .orElse(0);
  }

  private static List<Range> ranges(Sql sql, Instant time) {
    List<Long> ends =
        new ArrayList<>(
            sql.list("SELECT unnest(set_back_after) AS id FROM gateway", row -> row.number("id")));
    ends.add(EventLog.head(sql));
    List<Range> ranges = new ArrayList<>();
    long after = 0;
    for (long through : ends) {
      ranges.add(new Range(after, bisect(sql, after, through, time), through));
      after = through;
    }
    return ranges;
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
