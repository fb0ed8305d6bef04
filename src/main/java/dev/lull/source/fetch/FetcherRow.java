package dev.lull.source.fetch;

import dev.lull.support.database.Sql;
import dev.lull.support.json.Json;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A source's row in {@code fetchers}, as a new session finds it. Each session takes the next number
 * under the row's lock, so a commit of an earlier session has either ended by then or will fail.
 *
 * @param pause the time until the stored schedule's next poll or try
 */
record FetcherRow(
    int id,
    UUID publicId,
    long session,
    long resets,
    long pollsServed,
    @Nullable UUID origin,
    Json cursor,
    Duration pause) {

  /**
   * Starts a session. Changed settings drop the schedule and the last failure, and a changed type
   * drops everything.
   */
  static FetcherRow startSession(Sql sql, FetchingSource source, UUID node) {
    sql.first(
            "SELECT id FROM fetchers WHERE source = ? AND type <> ? FOR NO KEY UPDATE",
            row -> row.integer("id"),
            source.name(),
            source.type())
        .ifPresent(id -> FetchControl.forget(sql, id));
    sql.update(
        """
        UPDATE fetchers SET state = 'starting', next_at = NULL, failing_since = NULL, error = NULL, advice = NULL
        WHERE source = ? AND (settings IS DISTINCT FROM ? OR state = 'connected')
        """,
        source.name(),
        source.fingerprint());
    return sql.one(
        """
        UPDATE fetchers SET session = session + 1, node = ?, type = ?, settings = ? WHERE source = ?
        RETURNING id, public_id, session, resets, polls_served, origin, cursor,
          least(pause_millis, greatest(0, 1000 * extract(epoch FROM next_at - clock_timestamp())))::bigint AS pause
        """,
        row ->
            new FetcherRow(
                row.integer("id"),
                row.uuid("public_id"),
                row.number("session"),
                row.number("resets"),
                row.number("polls_served"),
                row.textOrNull("origin") == null ? null : row.uuid("origin"),
                row.json("cursor"),
                Duration.ofMillis(row.number("pause"))),
        node,
        source.type(),
        source.fingerprint(),
        source.name());
  }
}
