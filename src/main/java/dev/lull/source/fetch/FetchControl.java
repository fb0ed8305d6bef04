package dev.lull.source.fetch;

import dev.lull.engine.history.EventLog;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Database;
import dev.lull.support.database.Sql;
import dev.lull.support.database.StatementBatch;
import dev.lull.support.text.Text;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/**
 * The SQL by which any node steers a source that fetches. A request to poll or reset raises a
 * counter in the source's row, which the holder of its lease reads.
 */
public final class FetchControl {

  /** How many polls and resets have ever been requested. */
  record Requests(long polls, long resets) {}

  private FetchControl() {}

  /** Removes an entity's snapshots and warnings, and returns how many there were. */
  public static int erase(Sql sql, String source, String entity) {
    UUID hash = Text.fingerprint(entity);
    String fetcher = "fetcher_id = (SELECT id FROM fetchers WHERE source = ?)";
    return sql.update("DELETE FROM snapshots WHERE entity = ? AND " + fetcher, hash, source)
        + sql.update("DELETE FROM fetch_warnings WHERE subject = ? AND " + fetcher, hash, source);
  }

  static void register(Sql sql, Collection<String> sources) {
    sql.update(
        """
        INSERT INTO fetchers (source)
        SELECT name FROM unnest(?::text[]) AS name
        WHERE NOT EXISTS (SELECT FROM fetchers WHERE source = name OFFSET 0) ORDER BY name
        ON CONFLICT DO NOTHING
        """,
        Columns.of(sources).text(name -> name));
  }

  /** Requests a poll. A push must not end a failing source's pause, which may obey a rate limit. */
  static void poll(Sql sql, String source, boolean evenIfFailing) {
    sql.update(
        "UPDATE fetchers SET polls_asked = polls_asked + 1 WHERE source = ? AND (? OR state <> 'failing')",
        source,
        evenIfFailing);
  }

  /** Starts a source afresh. Returns false if nothing was ever stored under that name. */
  static boolean reset(Sql sql, String source) {
    boolean found =
        sql.first(
                """
            UPDATE fetchers SET session = session + 1, resets = resets + 1, settings = NULL, slot = NULL,
              state = 'starting', next_at = NULL, failing_since = NULL, error = NULL, advice = NULL
            WHERE source = ? RETURNING id
            """,
                row -> row.integer("id"),
                source)
            .map(id -> forget(sql, id))
            .isPresent();
    sql.update(
        "UPDATE stages SET cursor = ? WHERE name = ? AND cursor IS NOT NULL",
        EventLog.head(sql),
        source);
    return found;
  }

  /** Deletes the cursor, snapshots and warnings of a source whose row is locked. */
  static int forget(Sql sql, int id) {
    sql.takeAsLongAsNeeded();
    sql.update("UPDATE fetchers SET cursor = 'null', origin = NULL WHERE id = ?", id);
    sql.update("DELETE FROM fetch_warnings WHERE fetcher_id = ?", id);
    return sql.update("DELETE FROM snapshots WHERE fetcher_id = ?", id);
  }

  static Map<String, Requests> requests(Database database) {
    Map<String, Requests> requests = new HashMap<>();
    database.send(
        new StatementBatch()
            .forEach(
                "SELECT source, polls_asked, resets FROM fetchers",
                row ->
                    requests.put(
                        row.text("source"),
                        new Requests(row.number("polls_asked"), row.number("resets")))));
    return requests;
  }
}
