package dev.lull.engine.retention;

import dev.lull.support.database.Sql;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * A part of Lull with tables of its own, which takes part in retention and erasure. It overrides
 * the methods that concern it. Only a part that reads released events needs the last four.
 */
public interface DataOwner {

  /** The rows of a table that meet a condition in SQL. */
  record Rows(String table, String condition) {

    /** The rows whose time in this column is longer ago than {@code age}. */
    public static Rows olderThan(Duration age, String table, String column) {
      return new Rows(table, "%s < now() - interval '%s'".formatted(column, age));
    }

    public Rows and(String more) {
      return new Rows(table, condition + " AND " + more);
    }
  }

  /** The rows that retention should delete. */
  default List<Rows> outdated(Duration retention) {
    return List.of();
  }

  /** Writes what it has only in memory, so that the erasure that follows reaches it. */
  default void beforeErasing() {}

  /** Removes what it has of the entity, in the erasure's transaction, and counts that. */
  default void erase(Sql sql, Erasing erasing) {}

  /** The id up to which it has read the events. Retention keeps all later ones. */
  default long readThrough(Sql sql) {
    return Long.MAX_VALUE;
  }

  /** A condition in SQL that it no longer needs the event {@code e}, which it has read. */
  default String doesNotNeedEvent() {
    return "true";
  }

  /** Of the events up to an id, the first that it may have stopped needing since a time. */
  default Optional<Long> firstFreed(Sql sql, long through, Instant since) {
    return Optional.empty();
  }

  /** Removes its records of the events in a range that retention has just deleted. */
  default void afterTrimming(Sql sql, long after, long through) {}
}
