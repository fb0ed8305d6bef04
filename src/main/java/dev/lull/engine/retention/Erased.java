package dev.lull.engine.retention;

import dev.lull.support.database.Sql;
import dev.lull.support.json.Json;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The events of one source that are being erased. */
sealed interface Erased permits ErasedEntity, ErasedCopies {

  String source();

  /**
   * Prepares a statement. Its text may use {@code :source}, and {@code %s} for the condition that a
   * row's event is one of these.
   */
  JdbcClient.StatementSpec statement(Sql sql, String text);

  boolean owns(@Nullable String entityId, String eventId);

  /** Whether an entry of {@code meta.items} describes one of these events. */
  default boolean owns(Json item) {
    Json entity = item.at("entity_id");
    return owns(entity.isNull() ? null : entity.asText(), item.at("event_id").asText());
  }

  /** The values of a query for one column, which is never null. */
  default <T> Set<T> values(Sql sql, String query, Class<T> type) {
    return statement(sql, query).query((row, number) -> row.getObject(1, type)).set();
  }
}
