package dev.lull.config;

import dev.lull.json.Json;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The JSON Schema (draft 7, which editors know best) of each way to write a value. */
final class Schemas {

  /** A variable may stand for any single value. */
  private static final Json VARIABLE = matching("\\$[{A-Z]");

  private Schemas() {}

  static Json anything() {
    return object();
  }

  static Json text() {
    return object("type", List.of("string", "number", "boolean"));
  }

  static Json duration() {
    return either(object("type", "number", "minimum", 0), matching("^ *[0-9.Pp]"), VARIABLE);
  }

  static Json size() {
    return either(
        object("type", "number", "minimum", 1),
        matching("^ *[0-9.]+ *([KkMmGg][Ii]?)?[Bb]? *$"),
        VARIABLE);
  }

  static Json positiveNumber() {
    return either(
        object("type", "number", "exclusiveMinimum", 0), matching("^[0-9]*\\.?[0-9]+$"), VARIABLE);
  }

  static Json integer(int min, int max) {
    return either(
        object("type", "integer", "minimum", min, "maximum", max),
        matching("^ *[0-9][0-9_]* *$"),
        VARIABLE);
  }

  static Json flag() {
    return either(
        object("type", "boolean"), oneOf(List.of("true", "false", "yes", "no", "on", "off")));
  }

  static Json oneOf(Collection<String> words) {
    return either(object("enum", List.copyOf(words)), VARIABLE);
  }

  static Json either(Json... forms) {
    return object("anyOf", List.of(forms));
  }

  static Json list(Json item, int atLeast) {
    return either(object("type", "array", "items", item, "minItems", atLeast), item);
  }

  static Json byName(Json value) {
    return object("type", List.of("object", "null"), "additionalProperties", value);
  }

  static Json group(Keys keys) {
    Map<String, Json> properties = new LinkedHashMap<>();
    keys.all().forEach(key -> properties.put(key.name(), key.kind().schema()));
    return object("properties", Json.of(properties), "additionalProperties", false);
  }

  static Json byType(Map<String, Keys> types) {
    return byName(either(types.values().stream().map(Schemas::group).toArray(Json[]::new)));
  }

  private static Json matching(String pattern) {
    return object("type", "string", "pattern", pattern);
  }

  private static Json object(Object... namesAndValues) {
    Map<String, Json> members = new LinkedHashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      members.put((String) namesAndValues[i], json(namesAndValues[i + 1]));
    }
    return Json.of(members);
  }

  private static Json json(Object value) {
    if (value instanceof List<?> items) {
      return Json.of(items.stream().map(Schemas::json).toList());
    }
    return value instanceof String text ? Json.of(text) : Json.trusted(value.toString());
  }
}
