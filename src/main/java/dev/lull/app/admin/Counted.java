package dev.lull.app.admin;

import dev.lull.support.database.Row;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Times;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How many rows an action would change.
 *
 * @param bound makes the action spare the rows that came after the count. A row that was being
 *     written during the count may still be taken
 */
record Counted(long count, String bound) {

  /** Reads the columns {@code count} and {@code latest}, which is the time of the newest row. */
  static Counted read(Row row) {
    Instant latest = row.instantOrNull("latest");
    return new Counted(row.number("count"), (latest == null ? Instant.EPOCH : latest).toString());
  }

  /** The time in a bound, or null without a bound. */
  static @Nullable Instant latest(@Nullable String bound) {
    try {
      return bound == null ? null : Times.instant(bound);
    } catch (InvalidInputException e) {
      throw new InvalidInputException("bound must be that of an earlier count of the same rows");
    }
  }
}
