package dev.lull.support.expression;

import dev.lull.support.json.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A JSON value whose strings are templates. */
@FunctionalInterface
public interface JsonTemplate {

  Json value(Expression.Scope scope);

  static JsonTemplate list(List<JsonTemplate> elements) {
    return counted(scope -> elements.stream().map(element -> element.value(scope)).toList());
  }

  static JsonTemplate object(Map<String, JsonTemplate> members) {
    return counted(
        scope -> {
          Map<String, Json> filled = new LinkedHashMap<>();
          members.forEach((name, member) -> filled.put(name, member.value(scope)));
          return filled;
        });
  }

  /** What the function gives, as JSON. All that it evaluates shares one {@link Memory}. */
  static JsonTemplate counted(Function<Expression.Scope, ?> filling) {
    return scope -> Memory.counted(() -> Values.json(filling.apply(scope)));
  }
}
