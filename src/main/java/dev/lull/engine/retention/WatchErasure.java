package dev.lull.engine.retention;

import dev.lull.engine.watch.WatchedKeys;
import dev.lull.support.database.Sql;

/** Erases an entity from watches: its keys, and the events that carried its data under others. */
final class WatchErasure {

  private static final String EVENT_OF_ORIGIN =
      "SELECT id FROM events e WHERE left(e.event_id, 100) COLLATE \"C\" = %1$s.released_id AND e.source = %1$s.source OFFSET 0";

  private WatchErasure() {}

  /** A condition on {@code watch_event_origins} that retention has removed a row's event. */
  static String outdatedOrigins(String retention) {
    return "at < now() - %s AND NOT EXISTS (%s)"
        .formatted(retention, EVENT_OF_ORIGIN.formatted("watch_event_origins"));
  }

  /** A key that holds the entity's event goes whole, since the key itself may be its data. */
  static void erase(Sql sql, Erasing erasing) {
    Erased erased = erasing.erased;
    String keys =
        erased instanceof ErasedEntity ? "(%s) OR (source = :source AND key = :entity)" : "%s";
    erasing.count(
        "watched keys",
        erased.statement(sql, WatchedKeys.deleting(keys)).query(Long.class).single());
    erasing.count(
        "watched keys", erased.statement(sql, "DELETE FROM parked_keys WHERE " + keys).update());
    erasing.deletedEvents.addAll(
        erased.values(
            sql,
            "WITH gone AS (DELETE FROM watch_event_origins WHERE %s RETURNING *) SELECT id FROM gone, LATERAL ("
                + EVENT_OF_ORIGIN.formatted("gone")
                + ") found",
            Long.class));
  }
}
