package dev.lull.rules.event;

import dev.lull.support.expression.Expression;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonWriter;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A released event, as every sink delivers it.
 *
 * @param id {@link #NO_ID} where there is no event log, and so is {@code sourceId}
 * @param rule the rule that released it, if any
 * @param closedBy what made that rule release it
 * @param lane shared by the events that must be delivered in order with it
 */
public record Envelope(
    long id,
    int sourceId,
    String source,
    Instant createdAt,
    Event event,
    @Nullable String rule,
    @Nullable String closedBy,
    @Nullable Long lane)
    implements Expression.Scope {

  public static final int NO_ID = 0;

  public static final List<String> FIELDS =
      Stream.concat(Stream.of("id", "created_at", "source"), Event.FIELDS.stream()).toList();

  /** Of an event that no rule held, and that waits for no other. */
  public Envelope(long id, int sourceId, String source, Instant createdAt, Event event) {
    this(id, sourceId, source, createdAt, event, null, null, null);
  }

  public Json toJson() {
    StringBuilder out = new StringBuilder(256).append("{\"id\":").append(orNull(id));
    JsonWriter.quote(event.id(), out.append(",\"event_id\":"));
    JsonWriter.quote(event.type(), out.append(",\"event_type\":"));
    JsonWriter.append(event.entityId(), out.append(",\"entity_id\":"));
    JsonWriter.append(createdAt, out.append(",\"created_at\":"));
    JsonWriter.append(event.occurredAt(), out.append(",\"occurred_at\":"));
    StringBuilder source = JsonWriter.append(origin(), new StringBuilder(64));
    // Unlike a builder, this copies a large payload only once.
    return Json.trusted(
        out
            + ",\"data\":"
            + event.data()
            + ",\"source\":"
            + source
            + ",\"meta\":"
            + event.meta()
            + "}");
  }

  @Override
  public @Nullable Object get(String field) {
    return switch (field) {
      case "id" -> orNull(id);
      case "created_at" -> createdAt.toString();
      case "source" -> origin();
      default -> event.get(field);
    };
  }

  private Map<String, @Nullable Object> origin() {
    Map<String, @Nullable Object> origin = new LinkedHashMap<>();
    origin.put("id", orNull(sourceId));
    origin.put("name", source);
    if (rule != null) {
      origin.put("rule", rule);
      origin.put("closed_by", closedBy);
    }
    return origin;
  }

  private static @Nullable Long orNull(long id) {
    return id == NO_ID ? null : id;
  }
}
