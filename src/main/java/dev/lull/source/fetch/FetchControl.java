package dev.lull.source.fetch;

import dev.lull.support.database.Columns;
import dev.lull.support.database.Database;
import dev.lull.support.database.Sql;
import dev.lull.support.database.StatementBatch;
import dev.lull.support.text.Text;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/** What any node may ask of a source that fetches, and how its holder gets to know. */
public final class FetchControl {

  /** How many polls and resets have been asked for, ever. */
  record Asked(long polls, long resets) {}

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

  /** Only an operator may cut a failing source's pause short, which a rate limit may have set. */
  static void poll(Sql sql, String source, boolean evenIfFailing) {
    sql.update(
        "UPDATE fetchers SET polls_asked = polls_asked + 1 WHERE source = ? AND (? OR state <> 'failing')",
        source,
        evenIfFailing);
  }

  /** Tells whether anything was ever stored under that name. */
  static boolean reset(Sql sql, String source) {
    return sql.first(
            """
            UPDATE fetchers SET session = session + 1, resets = resets + 1, settings = NULL,
              state = 'starting', next_at = NULL, failing_since = NULL, error = NULL, advice = NULL
            WHERE source = ? RETURNING id
            """,
            row -> row.integer("id"),
            source)
        .map(id -> forget(sql, id))
        .isPresent();
  }

  /** Deletes the cursor, snapshots and warnings of a source whose row is locked. */
  static int forget(Sql sql, int id) {
    sql.takeAsLongAsNeeded();
    sql.update("UPDATE fetchers SET cursor = 'null', origin = NULL WHERE id = ?", id);
    sql.update("DELETE FROM fetch_warnings WHERE fetcher_id = ?", id);
    return sql.update("DELETE FROM snapshots WHERE fetcher_id = ?", id);
  }

  static Map<String, Asked> asked(Database database) {
    Map<String, Asked> asked = new HashMap<>();
    database.send(
        new StatementBatch()
            .forEach(
                "SELECT source, polls_asked, resets FROM fetchers",
                row ->
                    asked.put(
                        row.text("source"),
                        new Asked(row.number("polls_asked"), row.number("resets")))));
    return asked;
  }
}
