package dev.lull.support.database;

import dev.lull.support.concurrent.Loop;
import dev.lull.support.text.Text;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** A transaction that did not commit, or may not have. */
public final class DatabaseException extends RuntimeException implements Loop.Expected {

  /** SQLSTATE classes of a server that is away, full, read-only, or kept waiting too long. */
  private static final List<String> UNAVAILABLE =
      List.of("08", "25", "28", "3D", "53", "55", "57", "58", "XX");

  /** SQLSTATEs of an incarnation that has ended, and of a missing table, function or schema. */
  private static final List<String> CHANGED = List.of("55L00", "42P01", "42883", "3F000");

  /** SQLSTATEs of a failed {@code require}, a duplicate key and a deadlock. */
  private static final List<String> CONFLICTS = List.of("40001", "23505", "40P01");

  private static final List<String> TIMEOUTS = List.of("57014", "25P03");
  private static final String NO_CONNECTION = "08000";
  private static final String READ_ONLY = "25006";
  private static final String LOCK_TIMEOUT = "55P03";

  private final String state;

  public DatabaseException(String message) {
    super(message);
    this.state = NO_CONNECTION;
  }

  public DatabaseException(String doing, Exception failure) {
    super(doing + ": " + describe(failure), failure);
    this.state = sqlCause(failure).map(SQLException::getSQLState).orElse(NO_CONNECTION);
  }

  /** Whether the database cannot serve now. If it can, the transaction is certainly rolled back. */
  public boolean isUnavailable() {
    return isChangedDatabase() || UNAVAILABLE.stream().anyMatch(state::startsWith);
  }

  /** Whether the rows differed from what a write expected. The transaction is rolled back. */
  public boolean isConflict() {
    return CONFLICTS.contains(state);
  }

  /** Whether oversized or damaged rows may be the cause. A server that is merely busy never is. */
  public boolean mayBeBadRows() {
    return Stream.of("53200", "XX000", "XX001").anyMatch(state::startsWith);
  }

  /** Whether oversized or damaged rows may be the cause, or rows that take too long to read. */
  public boolean mayBeBadOrSlowRows() {
    return mayBeBadRows() || TIMEOUTS.contains(state);
  }

  /** Whether it would fail the same for any rows, as when a privilege is missing. */
  public boolean isSqlOrPermissionError() {
    return state.startsWith("42");
  }

  boolean isChangedDatabase() {
    return CHANGED.contains(state);
  }

  boolean isReadOnly() {
    return state.equals(READ_ONLY);
  }

  /** Whether another session held a lock for too long. The transaction is rolled back. */
  public boolean isLockTimeout() {
    return state.equals(LOCK_TIMEOUT);
  }

  // Spring's own message repeats the statement, and the pool's hides the reason.
  private static String describe(Exception failure) {
    Throwable cause = sqlCause(failure).map(Throwable.class::cast).orElse(failure);
    return Text.brief(String.valueOf(cause.getMessage()), 400);
  }

  private static Optional<SQLException> sqlCause(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .filter(SQLException.class::isInstance)
        .map(SQLException.class::cast)
        .reduce((outer, inner) -> inner);
  }
}
