package dev.lull.source.stage;

import dev.lull.engine.retention.DataOwner;
import dev.lull.engine.retention.Erasing;
import dev.lull.support.database.Sql;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The stages' part in retention and erasure. An event stays until they have taken it, and then for
 * as long as one has a recorded copy, since an erasure finds the copy through the event.
 */
public final class StageData implements DataOwner {

  /** A link stays while its stage has anything of the entity that it leads to. */
  private static final String UNUSED_LINK =
      """
      NOT EXISTS (SELECT FROM stage_copies c WHERE left(entity_id, 100) COLLATE "C" = left(to_entity, 100)
                        AND entity_id = to_entity AND c.source = stage OFFSET 0)
      AND NOT EXISTS (SELECT FROM remembered_keys r WHERE r.source = stage AND key = to_entity)
      AND NOT EXISTS (SELECT FROM remembered_keys r WHERE r.source = stage AND substr(key, strpos(key, ':') + 1) = to_entity)
      """;

  /**
   * A record stays while an event, a window or a watch may have the copy. A window's id starts with
   * the same 18 characters as its key's, and in event time a copy may be up to an hour ahead.
   */
  private static final String UNUSED_COPY =
      """
      NOT EXISTS (SELECT FROM events WHERE window_id = stage_copies.window_id AND window_count > 1 OFFSET 0)
      AND NOT EXISTS (
        SELECT FROM unnest('{"",:first,:last}'::text[]) edge, events e
        WHERE left(e.event_id, 100) COLLATE "C" = left(stage_copies.event_id || edge, 100) AND e.source = stage_copies.source OFFSET 0)
      AND NOT EXISTS (
        SELECT FROM pending_events WHERE id BETWEEN (left(window_id::text, 19) || '0000-000000000000')::uuid
                                                AND (left(window_id::text, 19) || 'ffff-ffffffffffff')::uuid
          AND first_seen_at <= at + interval '1 hour' OFFSET 0)
      AND NOT EXISTS (SELECT FROM quarantined_windows WHERE window_id = stage_copies.window_id)
      AND NOT EXISTS (
        SELECT FROM (SELECT source, event_id FROM watched_keys UNION ALL SELECT source, event_id FROM parked_keys
                     UNION ALL SELECT source, event_id FROM watch_event_origins) watched
        WHERE source = stage_copies.source AND event_id = stage_copies.event_id)
      """;

  private final Duration longestAbsence;
  private long firstCopiedAtLastScan = Long.MAX_VALUE;

  /** Nothing is kept for a stage that the live nodes have lacked for longer than this. */
  public StageData(Duration longestAbsence) {
    this.longestAbsence = longestAbsence;
  }

  @Override
  public long readThrough(Sql sql) {
    return sql.number(
        """
        SELECT least(min(cursor), ?) FROM stages s
        WHERE NOT EXISTS (SELECT FROM sources WHERE name = s.name AND left_at < now() - ?::interval)
        """,
        Long.MAX_VALUE,
        longestAbsence.toString());
  }

  @Override
  public String doesNotNeedEvent() {
    return "NOT EXISTS (SELECT FROM stage_copies WHERE original = e.id OFFSET 0)";
  }

  @Override
  public Optional<Long> firstFreed(Sql sql, long through, Instant since) {
    long first = firstCopiedAtLastScan;
    firstCopiedAtLastScan =
        sql.number("SELECT least(min(original), ?) FROM stage_copies", Long.MAX_VALUE);
    return Optional.of(first).filter(id -> id <= through);
  }

  @Override
  public List<Rows> outdated(Duration retention) {
    return List.of(
        Rows.olderThan(retention, "stage_copies", "at").and(UNUSED_COPY),
        Rows.olderThan(retention, "stage_links", "seen_at").and(UNUSED_LINK));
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
  }
}
