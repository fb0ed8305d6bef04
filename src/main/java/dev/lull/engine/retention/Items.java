package dev.lull.engine.retention;

import dev.lull.rules.event.Event;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Sql;
import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import dev.lull.support.text.Times;
import java.util.List;
import java.util.UUID;

/** The entries of {@code meta.items}, each of which describes one event of a shared window. */
final class Items {

  private Items() {}

  /** The event that an entry describes, to take the place of an erased one. */
  static Event asEvent(Json item, Json data, Json meta) {
    Json entity = item.at("entity_id");
    Json time = item.at("occurred_at");
    return new Event(
        item.at("event_id").asText(),
        item.at("event_type").asText(),
        entity.isNull() ? null : entity.asText(),
        time.isNull() ? null : Times.instant(time.asText()),
        data,
        meta);
  }

  /** The window goes on without these events, so their history must no longer be the window's. */
  static void recordErased(Sql sql, String source, UUID window, List<Json> items) {
    Columns<Json> hashes =
        Columns.of(items).uuid(item -> Text.fingerprint(source, "", item.at("event_id").asText()));
    for (String column : List.of("id", "plain_id")) {
      sql.update(
          "UPDATE seen_ids SET outcome = 'erased', window_id = NULL WHERE %s = ANY (?) AND window_id = ?"
              .formatted(column),
          hashes,
          window);
    }
  }
}
