package dev.lull.rules.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.support.expression.Expression;
import dev.lull.support.json.Canonical;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonValues;
import dev.lull.support.text.InvalidInputException;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One event as Lull carries it. {@code meta} is always an object. */
public record Event(
    String id,
    String type,
    @Nullable String entityId,
    @Nullable Instant occurredAt,
    Json data,
    Json meta)
    implements Expression.Scope {

  /** The fields of an event that an expression can read. */
  public static final List<String> FIELDS =
      List.of("event_id", "event_type", "entity_id", "occurred_at", "data", "meta");

  /** The longest type, id or key, in bytes. */
  private static final int MAX_NAME_BYTES = 16 * 1024;

  private static final AtomicLong LAST_ID_TICK = new AtomicLong();

  public Event {
    data = data.detached();
    meta = meta.detached();
  }

  /** A time-ordered UUID (version 7), so that new ids land together in an index. */
  public static String newId() {
    // The low 12 bits are RFC 9562's counter within a millisecond, so that ids always rise.
    long tick =
        LAST_ID_TICK.accumulateAndGet(
            System.currentTimeMillis() << 12, (last, now) -> Math.max(last + 1, now));
    long high = (tick >> 12) << 16 | 0x7000 | (tick & 0xfff);
    return new UUID(high, ThreadLocalRandom.current().nextLong() >>> 2 | Long.MIN_VALUE).toString();
  }

  /** Returns a type, id or key unchanged, or refuses one that is too long. */
  public static String checkName(String what, String name) {
    if (name.length() > MAX_NAME_BYTES / 3 && name.getBytes(UTF_8).length > MAX_NAME_BYTES) {
      throw new InvalidInputException(what + " is longer than 16 KB");
    }
    return name;
  }

  /** The text of the key that a {@code key} setting gives for this event. Null is refused. */
  public String keyBy(Expression key) {
    Json result = key.evaluate(this);
    if (result.isNull()) {
      throw new InvalidInputException("key \"" + key + "\" gave null");
    }
    return checkName("the key", result.isString() ? result.asText() : Canonical.of(result));
  }

  /** About how many characters the event takes, for bounding batches and queues. */
  public int size() {
    return id.length()
        + type.length()
        + (entityId == null ? 0 : entityId.length())
        + data.length()
        + meta.length();
  }

  @Override
  public @Nullable Object get(String field) {
    return switch (field) {
      case "event_id" -> id;
      case "event_type" -> type;
      case "entity_id" -> entityId;
      case "occurred_at" -> occurredAt == null ? null : occurredAt.toString();
      case "data" -> JsonValues.of(data);
      case "meta" -> JsonValues.of(meta);
      default -> null;
    };
  }
}
