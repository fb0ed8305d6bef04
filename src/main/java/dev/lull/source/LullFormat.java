package dev.lull.source;

import dev.lull.support.json.Json;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;

/** Lull's own event format: one object, an array of them, or NDJSON. */
public final class LullFormat {

  private LullFormat() {}

  /** The id under which dedupe remembers an event of this source. */
  public static UUID dedupeId(String source, String eventId) {
    return Draft.dedupeId(source, "", eventId);
  }

  public static Draft draft(Json event) {
    Draft draft = new Draft(event);
    if (!event.isObject()) {
      draft.flaw = "expected an object, not " + event.brief(40);
    }
    Map<String, Json> others = new LinkedHashMap<>(0);
    event.forEachMember(
        (name, value) -> {
          switch (name) {
            case "event_type" -> draft.type = value;
            case "entity_id" -> draft.entity = value;
            case "event_id" -> draft.id = value;
            case "occurred_at" -> draft.time = value;
            case "data" -> draft.data = value;
            case "meta" -> draft.meta = value.or(Json.EMPTY_OBJECT);
            // An envelope from another gateway has these fields, which this gateway sets itself.
            case "id", "created_at", "source" -> {}
            default -> others.put(name, value);
          }
        });
    if (!draft.meta.isObject()) {
      others.put("meta", draft.meta);
      draft.meta = Json.EMPTY_OBJECT;
    }
    // An object without "data" is its own data, and so has its other fields there.
    if (!others.isEmpty() && event.find("data") != null) {
      Map<String, Json> meta = draft.meta.members();
      meta.putAll(others);
      draft.meta = Json.of(meta);
    }
    return draft;
  }
}
