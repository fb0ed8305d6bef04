package dev.lull.expression;

import dev.lull.json.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A JSON value whose strings are templates. */
@FunctionalInterface
public interface JsonTemplate {

  Json value(Expression.Scope scope);

  static JsonTemplate list(List<JsonTemplate> elements) {
    return scope -> Json.of(elements.stream().map(element -> element.value(scope)).toList());
  }

  static JsonTemplate object(Map<String, JsonTemplate> members) {
    return scope -> {
      Map<String, Json> filled = new LinkedHashMap<>();
      members.forEach((name, member) -> filled.put(name, member.value(scope)));
      return Json.of(filled);
    };
  }
}
