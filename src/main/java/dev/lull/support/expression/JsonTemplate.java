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
    return of(scope -> elements.stream().map(element -> element.value(scope)).toList());
  }

  static JsonTemplate object(Map<String, JsonTemplate> members) {
    return of(
        scope -> {
          Map<String, Json> filled = new LinkedHashMap<>();
          members.forEach((name, member) -> filled.put(name, member.value(scope)));
          return filled;
        });
  }

  /** A template that gives what the function gives, as JSON. */
  static JsonTemplate of(Function<Expression.Scope, ?> filling) {
    return scope -> Values.json(filling.apply(scope));
  }
}
