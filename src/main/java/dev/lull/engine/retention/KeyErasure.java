package dev.lull.engine.retention;

import dev.lull.engine.history.WindowId;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Sql;
import java.util.Collection;
import java.util.UUID;

/** Erases what rules and watches remember of an entity: its keys and their values. */
final class KeyErasure {

  /**
   * A key is the entity's if it spells the entity, as the usual keys do, or if the entity's events
   * joined one of its windows. A window's id starts with the same 18 characters as its key's. Once
   * retention has removed the record of that window, the key's "entities" says so instead. A key
   * that only ends in the entity is kept if it is another entity's id.
   */
  private static final String OF_ENTITY =
      """
      WITH own AS (
        SELECT event_type, window_id FROM events WHERE %1$s
        UNION SELECT event_type, id FROM pending_events WHERE %1$s
        UNION SELECT NULL, window_id FROM fates WHERE %1$s)
      DELETE FROM remembered_keys
      WHERE source = :source AND (
        key = :entity
        OR (substr(key, strpos(key, ':') + 1) = :entity AND NOT EXISTS (
          SELECT FROM events e
          WHERE left(e.entity_id, 100) COLLATE "C" = left(key, 100) AND e.entity_id = key OFFSET 0))
        OR key IN (SELECT event_type || ':' || :entity FROM own)
        OR left(id::text, 18) IN (SELECT left(window_id::text, 18) FROM own)
        OR :entity = ANY (entities))
      RETURNING id
      """;

  private static final String OF_WINDOWS =
      "DELETE FROM remembered_keys USING unnest(?, ?) AS near (low, high) WHERE id BETWEEN low AND high RETURNING id";

  private KeyErasure() {}

  /** Call it while the entity's windows, events and history are still there. */
  static void erase(Sql sql, Erasing erasing) {
    Collection<UUID> forgotten =
        erasing.erased instanceof ErasedEntity entity
            ? entity.values(sql, OF_ENTITY, UUID.class)
            : sql.list(
                OF_WINDOWS,
                row -> row.uuid("id"),
                Columns.of(erasing.joinedWindows())
                    .uuid(WindowId::lowestKey)
                    .uuid(WindowId::highestKey));
    erasing.count("remembered values", forgotten.size());
    WatchErasure.erase(sql, erasing);
    for (String table : WindowErasure.TABLES) {
      sql.update(
          "UPDATE " + table + " SET value_before = NULL WHERE id = ANY (?)",
          Columns.ofUuids(forgotten));
      // A shared window may go on without the entity, whose event gave it its present value.
      erasing.erased.statement(sql, "UPDATE " + table + " SET value = NULL WHERE %s").update();
    }
  }
}
