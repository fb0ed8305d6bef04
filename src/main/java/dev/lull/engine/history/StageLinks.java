package dev.lull.engine.history;

import dev.lull.support.database.Columns;
import dev.lull.support.database.Sql;
import dev.lull.support.database.StatementBatch;
import dev.lull.support.text.Text;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Follows an entity into the stages that take its events. It keeps its id there, unless a stage's
 * {@code map} sets the entity, and only then is a link recorded.
 */
public final class StageLinks {

  /** An entity of a source, or of any source if that is null. */
  public record Place(@Nullable String source, String entity) {}

  /** A stage took an event of one entity as an event of this one. */
  public record Link(String source, String fromEntity, String stage, String toEntity) {}

  private StageLinks() {}

  public static void record(StatementBatch batch, Collection<Link> links) {
    if (!links.isEmpty()) {
      batch.update(
          """
          INSERT INTO stage_links SELECT *, now() FROM unnest(?::uuid[], ?::text[], ?::uuid[], ?::text[], ?::text[])
          ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at
          """,
          Columns.of(links)
              .uuid(it -> Text.fingerprint(it.source, it.fromEntity, it.stage, it.toEntity))
              .text(Link::source)
              .uuid(it -> Text.fingerprint(it.fromEntity))
              .text(Link::stage)
              .text(Link::toEntity));
    }
  }

  /** The place itself, and then each place in a stage that its events may have reached. */
  public static List<Place> follow(Sql sql, Place start, int limit) {
    Set<Place> found = new LinkedHashSet<>(List.of(start));
    Deque<Place> unvisited = new ArrayDeque<>(found);
    while (!unvisited.isEmpty() && found.size() < limit) {
      for (Place place : next(sql, unvisited.remove())) {
        // A start in any source includes the entity's own id in every stage.
        boolean isCovered = start.source == null && place.entity.equals(start.entity);
        if (!isCovered && found.add(place)) {
          unvisited.add(place);
        }
      }
    }
    return found.stream().limit(limit).toList();
  }

  /** These sources, and every stage that has ever taken from them, directly or through others. */
  public static List<String> withStagesOf(Sql sql, Collection<String> sources) {
    return sql.list(
        """
        WITH RECURSIVE reached (name) AS (
          SELECT unnest(?::text[]) UNION SELECT s.name FROM stages s, reached r WHERE r.name = ANY (s.ever_from))
        SELECT name FROM reached
        """,
        row -> row.text("name"),
        Columns.of(sources).text(name -> name));
  }

  /**
   * Removes a place's links, and returns the places in the next stages that are no other entity's:
   * those with its id where a stage keeps entities, and those to which no other link leads.
   */
  public static List<Place> unlink(Sql sql, Place place) {
    return sql.list(
        """
        WITH gone AS (
          DELETE FROM stage_links WHERE (from_entity = ? AND source = ?) OR (stage = ? AND to_entity = ?) RETURNING *)
        SELECT name AS stage, ?::text AS entity FROM stages WHERE ?::text = ANY (ever_from) AND keeps_entities
        UNION (SELECT stage, to_entity FROM gone
               EXCEPT SELECT stage, to_entity FROM stage_links
               WHERE (stage, to_entity) IN (SELECT stage, to_entity FROM gone) AND id NOT IN (SELECT id FROM gone))
        """,
        row -> new Place(row.text("stage"), row.text("entity")),
        Text.fingerprint(place.entity),
        place.source,
        place.source,
        place.entity,
        place.entity,
        place.source);
  }

  private static List<Place> next(Sql sql, Place place) {
    return sql.list(
        """
        SELECT name AS stage, ?::text AS entity FROM stages WHERE ?::text = ANY (ever_from) AND keeps_entities
        UNION SELECT stage, to_entity FROM stage_links WHERE from_entity = ? AND source = coalesce(?::text, source)
        """,
        row -> new Place(row.text("stage"), row.text("entity")),
        place.entity,
        place.source,
        Text.fingerprint(place.entity),
        place.source);
  }
}
