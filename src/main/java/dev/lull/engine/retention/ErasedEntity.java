package dev.lull.engine.retention;

import dev.lull.support.database.Sql;
import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import java.util.Set;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The entity that is being erased. */
record ErasedEntity(String source, String entity) {

  private static final String MATCHES =
      "left(entity_id, 100) COLLATE \"C\" = left(:entity, 100) AND entity_id = :entity AND source = :source";

  /**
   * Prepares a statement. Its text may use {@code :source} and {@code :entity}; {@code %s}, the
   * condition that a row is this entity's; and {@code :marker}, a text that each of the entity's
   * entries in {@code meta.items} contains.
   */
  JdbcClient.StatementSpec statement(Sql sql, String text) {
    return sql.named(text.formatted(MATCHES))
        .param("source", Text.storable(source))
        .param("entity", Text.storable(entity))
        .param("marker", Text.storable("\"entity_id\":" + Json.of(entity)));
  }

  /** The values of a query for one column, which is never null. */
  <T> Set<T> values(Sql sql, String query, Class<T> type) {
    return statement(sql, query).query((row, number) -> row.getObject(1, type)).set();
  }

  boolean owns(Json item) {
    return item.at("entity_id").asText().equals(entity);
  }
}
