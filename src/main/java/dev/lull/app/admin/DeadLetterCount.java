package dev.lull.app.admin;

import static java.util.Objects.requireNonNullElse;

import dev.lull.sink.delivery.queue.DeliveryRecords;
import dev.lull.support.database.Sql;
import org.jspecify.annotations.Nullable;

/**
 * How many dead letters an action would change.
 *
 * @param bound given to the action, it keeps that to the letters that were counted
 * @param examined how many of the oldest letters were looked at for {@code overtaken}
 * @param overtaken those of them for whose entity the sink has delivered a newer event
 */
record DeadLetterCount(long count, String bound, long examined, long overtaken) {

  private static final int MAX_EXAMINED = 10_000;

  private static final String LETTERS = "dead_letters WHERE sink_id = ? AND event BETWEEN ? AND ?";

  /** Each entity's events are read once, newest first, however many letters it has. */
  private static final String OVERTAKEN =
      """
      WITH entities AS MATERIALIZED (
        SELECT sink_id, source_id, entity_id, min(event) AS oldest, array_agg(event) AS letters
        FROM (SELECT sink_id, event FROM %s ORDER BY event LIMIT %d) dead,
          LATERAL (SELECT source_id, entity_id FROM events WHERE id = event OFFSET 0) e
        GROUP BY 1, 2, 3)
      SELECT count(*) FROM entities e, LATERAL (
        SELECT id FROM events newer
        WHERE left(newer.entity_id, 100) COLLATE "C" = left(e.entity_id, 100) AND newer.entity_id = e.entity_id
          AND newer.id > e.oldest AND newer.source_id = e.source_id
          AND EXISTS (SELECT FROM delivery_history WHERE bucket = newer.id >> %d AND sink_id + 0 = e.sink_id
                      AND outcome = 'delivered' AND newer.id = ANY (events) OFFSET 0)
        ORDER BY id DESC LIMIT 1) delivered, unnest(letters) letter
      WHERE letter < delivered.id
      """
          .formatted(LETTERS, MAX_EXAMINED, DeliveryRecords.BUCKET_BITS);

  /** A null event means all of the sink's letters. */
  static DeadLetterCount read(Sql sql, int sinkId, @Nullable Long event) {
    long from = requireNonNullElse(event, 0L);
    long to = requireNonNullElse(event, Long.MAX_VALUE);
    Counted all =
        sql.one(
            "SELECT count(*), max(died_at) AS latest FROM " + LETTERS,
            Counted::read,
            sinkId,
            from,
            to);
    return new DeadLetterCount(
        all.count(),
        all.bound(),
        Math.min(all.count(), MAX_EXAMINED),
        sql.number(OVERTAKEN, sinkId, from, to));
  }
}
