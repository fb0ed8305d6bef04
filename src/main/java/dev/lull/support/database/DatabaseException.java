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

  /** What {@code require_incarnation} raises, and a table, function or schema that is gone. */
  private static final List<String> CHANGED = List.of("55L00", "42P01", "42883", "3F000");

  /** What {@code require} raises, a key that is taken, and a deadlock. */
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

  /** If false, the server refused a statement and the transaction is certainly rolled back. */
  public boolean isUnavailable() {
    return isOfChangedDatabase() || UNAVAILABLE.stream().anyMatch(state::startsWith);
  }

  /** Whether the rows were not as a write took them to be. It is certainly rolled back. */
  public boolean isConflict() {
    return CONFLICTS.contains(state);
  }

  /** Whether rows that are too large or damaged may have caused it. A busy server does not. */
  public boolean mayBeOfBadRows() {
    return Stream.of("53200", "XX000", "XX001").anyMatch(state::startsWith);
  }

  /** The same, or rows that take too long to read. */
  public boolean mayBeOfTheRows() {
    return mayBeOfBadRows() || TIMEOUTS.contains(state);
  }

  /** Whether it would fail the same for any rows, as it does for want of a table or a grant. */
  public boolean isOfTheStatement() {
    return state.startsWith("42");
  }

  boolean isOfChangedDatabase() {
    return CHANGED.contains(state);
  }

  boolean isReadOnly() {
    return state.equals(READ_ONLY);
  }

  boolean isLockTimeout() {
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
