package dev.lull.event;

import dev.lull.expression.Expression;
import dev.lull.json.Json;
import dev.lull.json.JsonWriter;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A released event, as every sink delivers it. */
public record Envelope(long id, int sourceId, String source, Instant createdAt, Event event)
    implements Expression.Scope {

  public static final List<String> FIELDS =
      Stream.concat(Stream.of("id", "created_at", "source"), Event.FIELDS.stream()).toList();

  public Json toJson() {
    StringBuilder out = new StringBuilder(event.size() + 256).append("{\"id\":").append(id);
    JsonWriter.quote(event.id(), out.append(",\"event_id\":"));
    JsonWriter.quote(event.type(), out.append(",\"event_type\":"));
    JsonWriter.append(event.entityId(), out.append(",\"entity_id\":"));
    JsonWriter.append(createdAt, out.append(",\"created_at\":"));
    JsonWriter.append(event.occurredAt(), out.append(",\"occurred_at\":"));
    out.append(",\"data\":").append(event.data());
    JsonWriter.quote(
        source, out.append(",\"source\":{\"id\":").append(sourceId).append(",\"name\":"));
    return Json.trusted(out.append("},\"meta\":").append(event.meta()).append('}').toString());
  }

  @Override
  public @Nullable Object get(String field) {
    return switch (field) {
      case "id" -> id;
      case "created_at" -> createdAt.toString();
      case "source" -> Map.of("id", (long) sourceId, "name", source);
      default -> event.get(field);
    };
  }
}
