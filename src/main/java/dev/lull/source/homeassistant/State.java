package dev.lull.source.homeassistant;

import dev.lull.event.Event;
import dev.lull.json.Json;
import dev.lull.text.Times;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** An entity's state as Home Assistant writes it, or JSON's null where there is none. */
record State(Json json) {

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

  String entity() {
    return json.at("entity_id").asText();
  }

  Json value() {
    return json.at("state");
  }

  Json attribute(String name) {
    return json.at("attributes", name);
  }

  Json lastChanged() {
    return json.at("last_changed");
  }

  /** Whether there is a reading, and not just a word for the lack of one. */
  boolean isKnown() {
    Json value = value();
    return !value.isNull() && !List.of("unknown", "unavailable").contains(value.asText());
  }

  /** The change from an earlier state to this one, with the types and data that Inboxclaw gives. */
  Event changeFrom(State before) {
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
  private String describe(String entity, State before, Map<String, Object> data) {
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

  private boolean differs(State before, String attribute) {
    return !attribute(attribute).equals(before.attribute(attribute));
  }

  private void copy(List<String> attributes, Map<String, Object> data) {
    attributes.forEach(name -> data.put(name, attribute(name)));
  }
}
