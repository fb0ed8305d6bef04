package dev.lull.source.stage;

import dev.lull.engine.history.EventLog;
import dev.lull.engine.window.Catalog;
import dev.lull.engine.window.WriteTransaction;
import dev.lull.source.fetch.FetchingSource;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Sql;
import dev.lull.support.database.StatementBatch;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** The {@code stages} table: where each stage stands in the event log. */
public final class StageCursors {

  private StageCursors() {}

  /**
   * Starts each new stage at the head of the log. A stage that this node has seen leave its file
   * ends, unless another node runs it. Any other keeps its place, since its nodes may only be down.
   *
   * @param known the sources of this node's former and present configuration
   */
  public static void configure(
      Sql sql, Collection<FetchingSource> sources, Collection<String> known, UUID node) {
    List<Stage> stages =
        sources.stream()
            .flatMap(
                source ->
                    source.fetcher() instanceof Stage stage ? Stream.of(stage) : Stream.empty())
            .toList();
    if (!stages.isEmpty()) {
      // Each node's catalog says which sources are stages.
      WriteTransaction.lock(sql);
      Catalog.startEpoch(sql);
    }
    stages.forEach(stage -> open(sql, stage));
    sql.update(
        """
        UPDATE stages SET cursor = NULL WHERE cursor IS NOT NULL AND name = ANY (?::text[]) AND name <> ALL (?::text[]) AND NOT EXISTS (
          SELECT FROM nodes
          WHERE id <> ? AND alive_until > gateway_now() AND configuration -> ('sources.' || name) IS NOT NULL)
        """,
        Columns.of(known).text(name -> name),
        Columns.of(stages).text(stage -> stage.name),
        node);
  }

  /** Returns a stage's cursor, which starts at the head of the log. */
  static long open(Sql sql, Stage stage) {
    Columns<String> from = Columns.of(stage.from).text(name -> name);
    return sql.number(
        """
        INSERT INTO stages VALUES (?, ?::text[], ?::text[], ?, ?)
        ON CONFLICT (name) DO UPDATE SET sources = excluded.sources, cursor = coalesce(stages.cursor, excluded.cursor),
          ever_from = ARRAY(SELECT DISTINCT unnest(stages.ever_from || excluded.sources)),
          keeps_entities = stages.keeps_entities OR excluded.keeps_entities
        RETURNING cursor
        """,
        stage.name,
        from,
        from,
        EventLog.head(sql),
        stage.keepsEntities());
  }

  static void move(StatementBatch batch, String stage, long cursor) {
    batch.update(
        "UPDATE stages SET cursor = ? WHERE name = ? AND cursor IS NOT NULL", cursor, stage);
  }
}
