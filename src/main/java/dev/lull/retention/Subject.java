package dev.lull.retention;

import dev.lull.database.Sql;
import dev.lull.json.Json;

/** The entity that is being erased. */
record Subject(String source, String entity) {

  /** A condition on a row with a source and an entity, which takes {@link #arguments}. */
  static final String MATCHES = Sql.indexedEquals("entity_id") + " AND source = ?";

  Object[] arguments() {
    return new Object[] {entity, entity, source};
  }

  /** What the text of an entry of {@code meta.items} has, if it is this entity's. */
  String marker() {
    return "\"entity_id\":" + Json.of(entity);
  }

  boolean owns(Json item) {
    return item.at("entity_id").asText().equals(entity);
  }
}
