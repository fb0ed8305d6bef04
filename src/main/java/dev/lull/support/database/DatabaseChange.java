package dev.lull.support.database;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.lull.support.text.Text;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A restore or a failover, after which the database may lack writes that it had committed.
 *
 * @param intactUntil the last heartbeat that the database still had, if it had any
 * @param lostWrites whether a running node missed something that it had seen committed
 */
public record DatabaseChange(
    Instant noticedAt, Kind kind, @Nullable Instant intactUntil, boolean lostWrites) {

  public enum Kind {
    /** The server is on a new timeline: a standby was promoted, or a recovery has ended. */
    FAILOVER,
    /** The tables were loaded from a dump, or the server's files were put back. */
    RESTORE
  }

  /** The newest change of the last seven days. */
  public static Optional<DatabaseChange> recent(Sql sql) {
    return sql.first(
        "SELECT * FROM database_changes WHERE noticed_at > now() - interval '7 days' ORDER BY noticed_at DESC LIMIT 1",
        DatabaseChange::read);
  }

  /** When the newest change was noticed, or the epoch if there has been none. */
  public static Instant lastNoticedAt(Sql sql) {
    return sql.one(
        "SELECT coalesce(max(noticed_at), 'epoch') AS at FROM database_changes",
        row -> row.instant("at"));
  }

  /** What happened and what it means, for an operator. */
  @JsonProperty
  public String message() {
    String since =
        intactUntil == null ? "before" : "after " + intactUntil.truncatedTo(ChronoUnit.SECONDS);
    String happened = kind == Kind.FAILOVER ? "failed over" : "was restored";
    String meaning;
    if (lostWrites) {
      meaning = " and has lost writes. Events that were accepted %s may be gone.";
    } else if (kind == Kind.FAILOVER) {
      meaning = ". Unless the standby was synchronous, events that were accepted %s may be gone.";
    } else {
      meaning = ". Any events that were accepted %s may be gone.";
    }
    return "The database " + happened + meaning.formatted(since);
  }

  /**
   * Records the change that began an incarnation, before any node has had a heartbeat in it.
   *
   * @param lastEventId the last event id that was drawn before ids were skipped
   */
  static DatabaseChange record(
      Sql sql, UUID incarnation, Kind kind, boolean lostWrites, long lastEventId) {
    return sql.one(
        """
        INSERT INTO database_changes
        SELECT ?, clock_timestamp(), ?, max(seen_at), ?, int8range(?, (SELECT last_value FROM events_id_seq), '(]')
        FROM nodes RETURNING *
        """,
        DatabaseChange::read,
        incarnation,
        Text.word(kind),
        lostWrites,
        lastEventId);
  }

  /** Notes that the change which began an incarnation lost writes, if a change began it. */
  static Optional<DatabaseChange> noteLostWrites(Sql sql, UUID incarnation) {
    return sql.first(
        "UPDATE database_changes SET lost_writes = true WHERE incarnation = ? RETURNING *",
        DatabaseChange::read,
        incarnation);
  }

  private static DatabaseChange read(Row row) {
    return new DatabaseChange(
        row.instant("noticed_at"),
        Kind.valueOf(row.text("kind").toUpperCase(Locale.ROOT)),
        row.instantOrNull("intact_until"),
        row.flag("lost_writes"));
  }
}
