package dev.lull.source.stage;

import dev.lull.engine.history.EventLog;
import dev.lull.engine.history.StageLinks;
import dev.lull.engine.retention.DataOwner;
import dev.lull.engine.retention.Erasing;
import dev.lull.source.fetch.FetchingSource;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Sql;
import dev.lull.support.database.StatementBatch;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** The {@code stages} table: where each stage stands in the event log, and so what must be kept. */
public final class StageCursors implements DataOwner {

  /**
   * Starts each new stage at the head of the log. A stage that this node does not have ends, unless
   * another node runs it, so that it holds back neither retention nor its own last windows.
   */
  public static void configure(Sql sql, Collection<FetchingSource> sources, UUID node) {
    List<Stage> stages =
        sources.stream()
            .flatMap(
                source ->
                    source.fetcher() instanceof Stage stage ? Stream.of(stage) : Stream.empty())
            .toList();
    stages.forEach(stage -> open(sql, stage));
    sql.update(
        """
        UPDATE stages SET cursor = NULL WHERE cursor IS NOT NULL AND name <> ALL (?::text[]) AND NOT EXISTS (
          SELECT FROM nodes
          WHERE id <> ? AND alive_until > gateway_now() AND configuration -> ('sources.' || name) IS NOT NULL)
        """,
        Columns.of(stages).text(stage -> stage.name),
        node);
  }

  /** Returns a stage's cursor, which starts at the head of the log. */
  static long open(Sql sql, Stage stage) {
    Columns<String> from = Columns.of(stage.from).text(name -> name);
    return sql.number(
        """
        INSERT INTO stages VALUES (?, ?::text[], ?::text[], ?)
        ON CONFLICT (name) DO UPDATE SET sources = excluded.sources, cursor = coalesce(stages.cursor, excluded.cursor),
          ever_from = ARRAY(SELECT DISTINCT unnest(stages.ever_from || excluded.sources))
        RETURNING cursor
        """,
        stage.name,
        from,
        from,
        EventLog.head(sql));
  }

  static void move(StatementBatch batch, String stage, long cursor) {
    batch.update(
        "UPDATE stages SET cursor = ? WHERE name = ? AND cursor IS NOT NULL", cursor, stage);
  }

  @Override
  public long readThrough(Sql sql) {
    return sql.number("SELECT least(min(cursor), ?) FROM active_stages", Long.MAX_VALUE);
  }

  /** A link stays for as long as its stage has an event of the entity that it leads to. */
  @Override
  public List<Rows> outdated(Duration retention) {
    Rows old = Rows.olderThan(retention, "stage_links", "seen_at");
    String unused =
        " AND NOT EXISTS (SELECT FROM %s t WHERE left(entity_id, 100) COLLATE \"C\" = left(to_entity, 100)"
            + " AND entity_id = to_entity AND t.source = stage OFFSET 0)";
    return List.of(
        new Rows(
            old.table(),
            old.condition()
                + unused.formatted("events")
                + unused.formatted("pending_events")
                + " AND NOT EXISTS (SELECT FROM watched_keys w WHERE w.source = stage AND entity_id = to_entity)"));
  }

  /** Ends the session of each stage that may have read an erased event and not yet committed it. */
  @Override
  public void erase(Sql sql, Erasing erasing) {
    long last =
        Stream.concat(erasing.deletedEvents().stream(), erasing.changedEvents().stream())
            .reduce(0L, Math::max);
    sql.update(
        "UPDATE fetchers SET session = session + 1 WHERE source IN (SELECT name FROM stages WHERE cursor < ? AND ? = ANY (sources))",
        last,
        erasing.source());
    erasing.count("history records", StageLinks.erase(sql, erasing.source(), erasing.entity()));
  }
}
