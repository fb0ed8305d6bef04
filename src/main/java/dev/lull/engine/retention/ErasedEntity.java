package dev.lull.engine.retention;

import dev.lull.support.database.Sql;
import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The entity that is being erased. */
record ErasedEntity(String source, String entity) implements Erased {

  private static final String MATCHES =
      "left(entity_id, 100) COLLATE \"C\" = left(:entity, 100) AND entity_id = :entity AND source = :source";

  /**
   * The text may also use {@code :entity}, and {@code :marker}, a text that each of the entity's
   * entries in {@code meta.items} contains.
   */
  @Override
  public JdbcClient.StatementSpec statement(Sql sql, String text) {
    return sql.named(text.formatted(MATCHES))
        .param("source", Text.storable(source))
        .param("entity", Text.storable(entity))
        .param("marker", Text.storable("\"entity_id\":" + Json.of(entity)));
  }

  @Override
  public boolean owns(@Nullable String entityId, String eventId) {
    return entity.equals(entityId);
  }
}
