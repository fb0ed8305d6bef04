package dev.lull.source;

import static java.util.stream.Collectors.joining;

import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonValues;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import dev.lull.support.text.Times;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** An event as a source found it, before {@code map} is applied and before it is checked. */
public final class Draft {

  private static final int FAR_TOO_LONG = 200_000;

  /** The JSON that it was found in, which {@code map} calls {@code body}. */
  public final Json body;

  public Json type = Json.NULL;
  public Json entity = Json.NULL;
  public Json id = Json.NULL;
  public Json time = Json.NULL;
  public Json data;
  public Json meta = Json.EMPTY_OBJECT;

  /** What an id is unique within, if that is less than the source. */
  public String idScope = "";

  /** Why the draft cannot become an event, if that is known already. */
  public @Nullable String flaw;

  /** A number that no other draft of its request has. The first has 0. */
  public long position;

  /** Whether its body was XML, in which one element stands for a list of one. */
  public boolean isXml;

  int rank;

  /** The zone of its time, if that names none. */
  ZoneId zone = ZoneOffset.UTC;

  /** The error to give if the draft ends up without a type. */
  String noType =
      "event_type is missing, which Lull's own format needs; at ingest, a source's map reads other shapes";

  private @Nullable Object bodyValue;

  public Draft(Json body) {
    this.body = body;
    this.data = body;
  }

  public Draft copy() {
    Draft copy = new Draft(body).type(type).entity(entity).id(id).time(time).data(data);
    copy.meta = meta;
    copy.idScope = idScope;
    copy.flaw = flaw;
    copy.position = position;
    copy.isXml = isXml;
    copy.rank = rank;
    copy.zone = zone;
    copy.noType = noType;
    copy.bodyValue = bodyValue();
    return copy;
  }

  /** This and the next two setters join their parts, text or JSON, and leave out missing ones. */
  public Draft type(@Nullable Object... parts) {
    type = join(".", parts);
    return this;
  }

  public Draft entity(@Nullable Object... parts) {
    entity = join(":", parts);
    return this;
  }

  public Draft id(@Nullable Object... parts) {
    id = join(":", parts);
    return this;
  }

  public Draft time(@Nullable Object value) {
    time = Json.of(value);
    return this;
  }

  public Draft data(Json value) {
    data = value;
    return this;
  }

  /** The body as expressions see it. Copies share it, so that its members are indexed once. */
  public @Nullable Object bodyValue() {
    if (bodyValue == null) {
      bodyValue = JsonValues.of(body);
    }
    return bodyValue;
  }

  void addMeta(Json more) {
    if (!more.isObject() && !more.isNull()) {
      throw new InvalidInputException("expected an object");
    }
    Map<String, Json> members = meta.members();
    more.forEachMember(
        (name, value) -> {
          if (!value.isNull()) {
            members.put(name, value);
          }
        });

    meta = Json.of(members);
  }

  public Incoming toIncoming(String source) {
    if (flaw != null) {
      throw new InvalidInputException(flaw);
    }
    String typeName = name("event_type", type);
    if (typeName == null || typeName.isBlank()) {
      throw new InvalidInputException(noType);
    }
    String givenId = name("event_id", id);
    Event event =
        new Event(
            givenId == null ? Event.newId() : givenId,
            typeName,
            name("entity_id", entity),
            occurredAt(),
            data,
            meta);
    return new Incoming(event, givenId == null ? null : dedupeId(source, idScope, givenId))
        .ranked(rank);
  }

  public static UUID dedupeId(String source, String scope, String id) {
    return Text.fingerprint(source, scope, id);
  }

  private @Nullable Instant occurredAt() {
    try {
      String text = shortText(time);
      if (text.isEmpty()) {
        return null;
      }
      return time.isString() ? Times.instantInText(text, zone) : Times.instant(text, zone);
    } catch (InvalidInputException e) {
      throw e.at("occurred_at");
    }
  }

  private static @Nullable String name(String field, Json value) {
    if (!value.isString() && !value.isNumber() && !value.isNull()) {
      throw new InvalidInputException(field + " must be text or a number, not " + value.brief(40));
    }
    String text = shortText(value);
    return text.isEmpty() ? null : Event.checkName(field, text);
  }

  /**
   * Cuts a value that is far too long for a name or a time, so that it is refused without a copy.
   */
  private static String shortText(Json value) {
    return value.length() > FAR_TOO_LONG ? value.brief(FAR_TOO_LONG) : value.asText();
  }

  private static Json join(String separator, @Nullable Object[] parts) {
    if (parts.length == 1) {
      return Json.of(parts[0]);
    }
    return Json.of(
        Arrays.stream(parts)
            .map(part -> Json.of(part).asText())
            .filter(part -> !part.isEmpty())
            .collect(joining(separator)));
  }
}
