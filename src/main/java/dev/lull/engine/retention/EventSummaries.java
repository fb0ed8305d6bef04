package dev.lull.engine.retention;

import dev.lull.support.database.Sql;
import dev.lull.support.text.Patterns;
import org.jspecify.annotations.Nullable;

/**
 * Which sources and types each block of event ids has, so that a search can pass over the blocks
 * without them. An index on the events would do that too, but every write would pay for it.
 */
public final class EventSummaries {

  static final int BLOCK = 10_000;

  /** With more types than this in a block, a source counts as having any. */
  private static final int MAX_TYPES = 500;

  /** The rows of blocks of which no event is left. */
  static final String EMPTY =
      """
      block * %1$d <= (SELECT trimmed_through FROM gateway)
      AND NOT EXISTS (SELECT FROM events WHERE id >= block * %1$d AND id < (block + 1) * %1$d OFFSET 0)
      """
          .formatted(BLOCK);

  /**
   * Summarizes the next block. Ids become visible in order, so a block is complete once a later
   * event exists. The statement waits until that event is a minute old, so as not to compete with a
   * burst. It adds nothing if another node has added the block meanwhile, or if an erasure has
   * removed events that its snapshot still sees.
   */
  private static final String ADD_NEXT =
      """
      WITH next AS (
        SELECT block, block * %1$d AS low, (block + 1) * %1$d AS high, erasures
        FROM (SELECT (SELECT min(id) FROM events WHERE id >= summarized_below) / %1$d AS block, erasures
              FROM gateway OFFSET 0) first
        WHERE (SELECT created_at FROM events WHERE id >= (block + 1) * %1$d ORDER BY id LIMIT 1)
              NOT BETWEEN now() - interval '1 minute' AND now() + interval '1 minute'),
      taken AS (
        UPDATE gateway SET summarized_below = high FROM next
        WHERE summarized_below < high AND gateway.erasures = next.erasures RETURNING next.*)
      INSERT INTO event_summaries
      SELECT (SELECT block FROM taken), source, CASE WHEN count(*) <= %2$d THEN array_agg(event_type) END
      FROM (SELECT DISTINCT source, event_type FROM events
            WHERE id >= (SELECT low FROM taken) AND id < (SELECT high FROM taken)) kinds
      GROUP BY source
      """
          .formatted(BLOCK, MAX_TYPES);

  private EventSummaries() {}

  /**
   * Where a search of the ids below {@code before} can start without missing an event of this
   * source and type. The type is a glob, and null means any.
   */
  public static long searchBelow(
      Sql sql, long before, @Nullable String source, @Nullable String type) {
    return sql.number(
        """
        SELECT CASE WHEN before > summarized_below THEN before ELSE least(before, coalesce((
          SELECT (block + 1) * %1$d FROM event_summaries
          WHERE block <= (greatest(before, 1) - 1) / %1$d AND source = coalesce(?, source)
            AND (event_types IS NULL OR EXISTS (SELECT FROM unnest(event_types) type WHERE type LIKE ?))
          ORDER BY block DESC LIMIT 1), 0)) END
        FROM gateway, (SELECT ?::bigint AS before) asked
        """
            .formatted(BLOCK),
        source,
        type == null ? "%" : Patterns.like(type),
        before);
  }

  /** Returns whether there was a block to add. */
  static boolean addNext(Sql sql) {
    return sql.update(ADD_NEXT) > 0;
  }

  /** Clears the types that contain the entity, as one made from a topic or a path may. */
  static void erase(Sql sql, ErasedEntity erased) {
    erased
        .statement(
            sql,
            "UPDATE event_summaries SET event_types = NULL WHERE source = :source AND strpos(array_to_string(event_types, ' '), :entity) > 0")
        .update();
  }

  /** Marks an event's block as having any type, for when that event's type is changed. */
  static void allowAnyType(Sql sql, long event, String source) {
    sql.update("INSERT INTO event_summaries VALUES (?, ?, NULL)", event / BLOCK, source);
  }
}
