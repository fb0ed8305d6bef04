package dev.lull.support.config;

import static java.util.stream.Collectors.joining;

import dev.lull.support.json.Json;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Makes the JSON Schema of a file from its keys, in draft 7, which editors know best. It checks how
 * values are written; whether they agree with one another is left to the readers.
 */
public final class Schemas {

  private static final Key<String> EDITOR_HINT =
      Key.of(Section.EDITOR_HINT, Kind.TEXT, "Where an editor finds this schema. Lull ignores it.");

  /** Dozens of types share most of their keys, so each schema is written once and referred to. */
  private final Map<String, Json> definitions = new TreeMap<>();

  private final Map<Json, String> names = new HashMap<>();

  private Schemas() {}

  public static Json of(Keys topLevel) {
    Schemas schemas = new Schemas();
    Json head =
        Json.object(
            "$schema", "http://json-schema.org/draft-07/schema#", "title", "Lull configuration");
    Json body = schemas.group(Keys.of(EDITOR_HINT).and(topLevel));
    return with(with(head, body), Json.object("definitions", schemas.definitions));
  }

  Json anything() {
    return Json.EMPTY_OBJECT;
  }

  /** Lull reads any scalar as text, so the schema also allows numbers and flags. */
  Json text() {
    return Json.object("type", List.of("string", "number", "boolean"));
  }

  Json duration() {
    return single(
        Json.object("type", "number", "minimum", 0),
        "^ *(([0-9.]+ *[A-Za-z]*[ ,]*){1,9}|[Pp][0-9.DHMSTdhmst]+ *)$");
  }

  Json size() {
    return single(
        Json.object("type", "number", "minimum", 1), "^ *[0-9.]+ *([KkMmGg][Ii]?)?[Bb]? *$");
  }

  Json positiveNumber() {
    return single(Json.object("type", "number", "exclusiveMinimum", 0), "^[0-9]*\\.?[0-9]+$");
  }

  Json integer(int min, int max) {
    return single(
        Json.object("type", "integer", "minimum", min, "maximum", max), "^ *[0-9][0-9_]* *$");
  }

  Json flag() {
    return single(
        Json.object("type", "boolean"),
        inAnyCase(List.of("true", "false", "yes", "no", "on", "off")));
  }

  Json oneOf(Collection<String> words) {
    // To an editor that reads YAML 1.1, a bare on or off is a flag.
    List<Object> values = new ArrayList<>(words);
    if (words.contains("on") || words.contains("off")) {
      values.addAll(List.of(true, false));
    }
    return single(Json.object("enum", values), inAnyCase(words));
  }

  Json either(Json... forms) {
    return Json.object("anyOf", forms);
  }

  /**
   * This avoids "anyOf", so that an editor complains of the item at fault and not of the whole
   * list.
   */
  Json list(Json item, int atLeast) {
    return Json.object(
        "if", Json.object("type", atLeast == 0 ? List.of("array", "null") : "array"),
        "then", Json.object("items", item, "minItems", atLeast),
        "else", item);
  }

  Json byName(Json value) {
    return Json.object("type", List.of("object", "null"), "additionalProperties", value);
  }

  Json group(Keys keys) {
    Map<String, Key<?>> byName = new LinkedHashMap<>();
    keys.all().forEach(key -> byName.put(key.name(), key));
    Map<String, Json> properties = new LinkedHashMap<>();
    byName.forEach((name, key) -> properties.put(name, property(key)));
    List<String> required =
        byName.values().stream().filter(Key::isRequired).map(Key::name).toList();
    return with(
        required.isEmpty()
            ? Json.object("type", List.of("object", "null"))
            : Json.object("type", "object", "required", required),
        Json.object("properties", properties, "additionalProperties", false));
  }

  Json byType(Map<String, Keys> unsorted) {
    Map<String, Keys> types = new TreeMap<>(unsorted);
    Key<String> type = Section.typeKey(types.keySet());
    Map<String, Json> sections = new LinkedHashMap<>();
    types.forEach((name, keys) -> sections.put(name, define(name, group(Keys.of(type).and(keys)))));
    List<Json> cases = new ArrayList<>();
    sections.forEach(
        (name, section) ->
            cases.add(Json.object("if", hasType(Json.object("const", name)), "then", section)));
    Json typed = define("typed", with(hasType(property(type)), Json.object("allOf", cases)));
    sections.replaceAll(
        (name, section) -> Json.object("if", hasType(anything()), "then", typed, "else", section));
    return with(byName(typed), Json.object("properties", sections));
  }

  private static Json hasType(Json type) {
    return Json.object(
        "type", "object", "required", List.of("type"), "properties", Json.object("type", type));
  }

  private Json property(Key<?> key) {
    Json about = Json.object("description", key.description());
    String fallback = key.fallback();
    if (fallback != null) {
      Json value = new ConfigFile(key.name(), fallback, Map.of()).root().json();
      about = with(about, Json.object("default", value));
    }
    return define(key.name().replace("$", ""), with(about, key.kind().schema(this)));
  }

  /** A value in its own type, or as text, or a variable, which may stand for anything. */
  private Json single(Json typed, String pattern) {
    return either(typed, Json.object("type", "string", "pattern", pattern + "|\\$[{A-Z]"));
  }

  private static String inAnyCase(Collection<String> words) {
    return words.stream()
        .map(word -> word.chars().mapToObj(Schemas::inAnyCase).collect(joining()))
        .collect(joining("|", "^(", ")$"));
  }

  private static String inAnyCase(int letter) {
    return "[%c%c]".formatted(Character.toUpperCase(letter), Character.toLowerCase(letter));
  }

  private Json define(String wanted, Json schema) {
    String name =
        names.computeIfAbsent(
            schema,
            first -> {
              String free = wanted;
              for (int n = 2; definitions.putIfAbsent(free, schema) != null; n++) {
                free = wanted + "-" + n;
              }
              return free;
            });
    return Json.object("$ref", "#/definitions/" + name);
  }

  private static Json with(Json object, Json more) {
    Map<String, Json> members = object.members();
    members.putAll(more.members());
    return Json.of(members);
  }
}
