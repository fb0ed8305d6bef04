package dev.lull.source.homeassistant;

import dev.lull.rules.event.Event;
import dev.lull.support.json.Json;
import dev.lull.support.text.EventTypes;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Times;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** An entity's state as Home Assistant writes it, or JSON's null where there is none. */
record EntityState(Json json) {

  static final EventTypes EVENT_TYPES =
      EventTypes.of(
          "home_assistant.zone_update",
          "home_assistant.geocoded_location_update",
          "home_assistant.next_alarm_changed",
          "home_assistant.generic_sensor_update",
          "home_assistant.entity_update");

  private static final List<String> ADDRESS =
      List.of(
          "location",
          "name",
          "country",
          "administrative_area",
          "locality",
          "sub_locality",
          "thoroughfare",
          "postal_code");

  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSSxxx").withZone(ZoneOffset.UTC);

  /** Reads a row of an entity's history, which has short names and gives its time in seconds. */
  static EntityState recorded(String entity, Json row) {
    String time = TIME.format(time(row.at("lu")));
    return new EntityState(
        Json.object(
            "entity_id",
            entity,
            "state",
            row.at("s"),
            "attributes",
            row.at("a"),
            "last_changed",
            time,
            "last_updated",
            time));
  }

  /** Whether the events of this entity carry any of its attributes. */
  static boolean needsAttributes(String entity) {
    return entity.startsWith("device_tracker.")
        || entity.endsWith("_geocoded_location")
        || entity.endsWith("_next_alarm");
  }

  /** Reads a time. Anything else gives the start of 1970. */
  static Instant time(Json value) {
    try {
      return value.isNull() ? Instant.EPOCH : Times.instant(value.asText());
    } catch (InvalidInputException e) {
      return Instant.EPOCH;
    }
  }

  boolean exists() {
    return !entity().isEmpty();
  }

  /** A copy that does not keep the whole message in memory. */
  EntityState detached() {
    return new EntityState(json.detached());
  }

  String entity() {
    return json.at("entity_id").asText();
  }

  Json value() {
    return json.at("state");
  }

  /** Also finds {@code postal_code} as "Postal Code", which is how the phone apps spell some. */
  Json attribute(String name) {
    Json attributes = json.at("attributes");
    Json exact = attributes.find(name);
    if (exact != null) {
      return exact;
    }
    return attributes.members().entrySet().stream()
        .filter(attribute -> attribute.getKey().replace(' ', '_').equalsIgnoreCase(name))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(Json.NULL);
  }

  Json lastChanged() {
    return json.at("last_changed");
  }

  Instant changedAt() {
    return time(lastChanged());
  }

  /** The history's times are floating-point numbers, and may be a microsecond off. */
  boolean precedes(EntityState other) {
    return changedAt().plusNanos(2000).isBefore(other.changedAt());
  }

  /**
   * Whether the state is a reading. For Android's next alarm, "unavailable" is a reading: no alarm
   * is set. The attribute "restored" marks an entity that is unavailable because it is not loaded.
   */
  boolean isKnown() {
    return switch (value().asText()) {
      case "unavailable" -> entity().endsWith("_next_alarm") && attribute("restored").isNull();
      case "unknown" -> false;
      default -> !value().isNull();
    };
  }

  /** The change from an earlier state to this one, with the types and data that Inboxclaw gives. */
  Event changeFrom(EntityState before) {
    String entity = entity();
    Map<String, Object> data = new LinkedHashMap<>();
    data.put("entity_id", entity);
    data.put("state", value());
    String type = describe(entity, before, data);
    String updated = json.at("last_updated").asText();
    data.put("last_updated", updated);
    return new Event(
        entity + "-" + updated,
        "home_assistant." + type,
        entity,
        Times.instant(updated),
        Json.of(data),
        Json.EMPTY_OBJECT);
  }

  /** Adds what is particular to the kind of entity, and returns the end of the event's type. */
  private String describe(String entity, EntityState before, Map<String, Object> data) {
    if (entity.startsWith("device_tracker.")) {
      data.put("old_state", before.value());
      data.put("new_state", value());
      data.put("state_changed", true);
      data.put("coords_changed", differs(before, "latitude") || differs(before, "longitude"));
      data.put("gps_accuracy_changed", differs(before, "gps_accuracy"));
      copy(List.of("latitude", "longitude", "gps_accuracy", "source"), data);
      return "zone_update";
    }
    if (entity.endsWith("_geocoded_location")) {
      data.put("kind", "geocoded_location_update");
      data.put("label_changed", true);
      copy(ADDRESS, data);
      return "geocoded_location_update";
    }
    if (entity.endsWith("_next_alarm")) {
      data.put("kind", "next_alarm_changed");
      data.put("changed", true);
      data.put("old_alarm_utc", before.value());
      data.put("new_alarm_utc", value());
      copy(List.of("local_time", "package", "time_in_milliseconds"), data);
      return "next_alarm_changed";
    }
    data.put("kind", "generic_sensor_update");
    data.put("old_state", before.value());
    data.put("new_state", value());
    return entity.startsWith("sensor.") ? "generic_sensor_update" : "entity_update";
  }

  private boolean differs(EntityState before, String attribute) {
    return !attribute(attribute).equals(before.attribute(attribute));
  }

  private void copy(List<String> attributes, Map<String, Object> data) {
    attributes.forEach(name -> data.put(name, attribute(name)));
  }
}
