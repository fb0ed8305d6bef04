package dev.lull.source.health;

import dev.lull.engine.history.StageLinks;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Row;
import dev.lull.support.database.Sql;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What the database says is wrong. Whatever befalls the events of a health source, or of a stage
 * that takes them, is left out, since reporting it would cause more of the same.
 *
 * @param until the end of the span that the dead letters and windows are from
 * @param sources the fetching sources that are known to be failing or sound
 * @param sinks the sinks that are known to be down or sound
 * @param deadLetters how many each sink has gained
 */
record Troubles(
    Instant until,
    List<Condition> sources,
    List<Condition> sinks,
    Map<String, Long> deadLetters,
    List<Quarantined> windows) {

  /** A row is committed a little after the time that it records, so the span ends this early. */
  private static final Duration COMMIT_LAG = Duration.ofSeconds(3);

  /** The time is null for a source or sink that is sound. */
  record Condition(String name, @Nullable Instant failingSince) {}

  record Quarantined(UUID id, String source, String rule) {}

  /** A source that has left the configuration keeps its last state, but nobody has its lease. */
  private static final String SOURCES =
      """
      SELECT source AS name, CASE WHEN state = 'failing' THEN failing_since END AS since FROM fetchers
      WHERE type <> 'health' AND state <> 'starting'
        AND EXISTS (SELECT FROM leases WHERE job = 'source ' || source AND holder IS NOT NULL)
      """;

  /**
   * A sink is down after two failed attempts and five seconds without a delivery, if an event that
   * failed still waits. One that has given up on all of them is not being tried, so nothing is
   * known of it. A sink that has left the configuration keeps its row, but no live node has a
   * filter for it.
   */
  private static final String SINKS =
      """
      SELECT name, failing_since AS since FROM sinks s
      WHERE failing_since IS NULL OR (failing_since < now() - interval '5 seconds'
        AND EXISTS (SELECT FROM sink_filters f JOIN nodes n ON n.id = f.node
                    WHERE sink_id = s.id AND through IS NULL AND alive_until > now())
        AND (SELECT last_error FROM deliveries WHERE sink_id = s.id ORDER BY event LIMIT 1) IS NOT NULL
        AND EXISTS (
          SELECT FROM failed_attempts a, LATERAL (SELECT source FROM events WHERE id = a.event OFFSET 0) e
          WHERE sink_id = s.id AND at >= s.failing_since AND source <> ALL (?::text[]) OFFSET 1))
      """;

  private static final String DEAD_LETTERS =
      """
      SELECT name, count FROM sinks s, LATERAL (
        SELECT count(*) FROM delivery_history, unnest(events) AS event
        WHERE sink_id = s.id AND at > ? AND at <= ? AND outcome = 'dead'
          AND NOT EXISTS (SELECT FROM events WHERE id = event AND source = ANY (?::text[]) OFFSET 0)) dead
      WHERE count > 0
      """;

  private static final String WINDOWS =
      """
      SELECT window_id, source, rule FROM quarantined_windows
      WHERE quarantined_at > ? AND quarantined_at <= ? AND source <> ALL (?::text[]) ORDER BY quarantined_at
      """;

  /** Without a start, as on a source's first run, the span is empty. */
  static Troubles read(Sql sql, @Nullable Instant after) {
    Instant now = sql.now();
    Instant from = after == null ? now.minus(COMMIT_LAG) : after;
    Instant until = Times.later(from, now.minus(COMMIT_LAG));
    List<String> health =
        sql.list("SELECT source FROM fetchers WHERE type = 'health'", row -> row.text("source"));
    Columns<String> ownSources =
        Columns.of(StageLinks.withStagesOf(sql, health)).text(name -> name);
    Map<String, Long> dead = new HashMap<>();
    sql.forEach(
        DEAD_LETTERS,
        row -> dead.put(row.text("name"), row.number("count")),
        from,
        until,
        ownSources);
    return new Troubles(
        until,
        sql.list(SOURCES, Troubles::condition),
        sql.list(SINKS, Troubles::condition, ownSources),
        dead,
        sql.list(
            WINDOWS,
            row -> new Quarantined(row.uuid("window_id"), row.text("source"), row.text("rule")),
            from,
            until,
            ownSources));
  }

  private static Condition condition(Row row) {
    return new Condition(row.text("name"), row.instantOrNull("since"));
  }
}
