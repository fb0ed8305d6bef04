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
 * @param id the id in the event log. It and {@code sourceId} are {@link #NO_ID} if there is no log
 * @param rule the rule that released it, if any
 * @param closedBy what made that rule release it
 * @param lane a number that events share if they must be delivered in order
 * @param endsEntity whether it ends its entity, as a deletion does
 * @param aggregated whether a rule that merges or collects released it, so that no later event has
 *     all of its data
 */
public record Envelope(
    long id,
    int sourceId,
    String source,
    Instant createdAt,
    Event event,
    @Nullable String rule,
    @Nullable String closedBy,
    @Nullable Long lane,
    boolean endsEntity,
    boolean aggregated)
    implements Expression.Scope {

  public static final int NO_ID = 0;

  public static final List<String> FIELDS =
      Stream.concat(Stream.of("id", "created_at", "source"), Event.FIELDS.stream()).toList();

  /** An envelope that no delivery queue will handle, as in a simulation or a stream. */
  public Envelope(
      long id,
      int sourceId,
      String source,
      Instant createdAt,
      Event event,
      @Nullable String rule,
      @Nullable String closedBy) {
    this(id, sourceId, source, createdAt, event, rule, closedBy, null, false, false);
  }

  /** The same, for an event that no rule held. */
  public Envelope(long id, int sourceId, String source, Instant createdAt, Event event) {
    this(id, sourceId, source, createdAt, event, null, null);
  }

  public Envelope with(Event other) {
    return new Envelope(
        id, sourceId, source, createdAt, other, rule, closedBy, lane, endsEntity, aggregated);
  }

  public Json toJson() {
    StringBuilder out = new StringBuilder(256).append("{\"id\":").append(orNull(id));
    JsonWriter.quote(event.id(), out.append(",\"event_id\":"));
    JsonWriter.quote(event.type(), out.append(",\"event_type\":"));
    JsonWriter.append(event.entityId(), out.append(",\"entity_id\":"));
    JsonWriter.append(createdAt, out.append(",\"created_at\":"));
    JsonWriter.append(event.occurredAt(), out.append(",\"occurred_at\":"));
    StringBuilder source = JsonWriter.append(origin(), new StringBuilder(64));
    // Unlike a StringBuilder, concatenation copies a large payload only once.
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
