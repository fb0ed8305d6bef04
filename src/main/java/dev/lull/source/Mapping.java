package dev.lull.source;

import dev.lull.config.Section;
import dev.lull.config.Setting;
import dev.lull.expression.Expression;
import dev.lull.json.Json;
import dev.lull.json.JsonValues;
import dev.lull.text.InvalidInputException;
import dev.lull.text.Text;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A source's {@code map}: expressions that find events in any JSON, or override a preset. */
final class Mapping {

  private static final List<String> NAMES = List.of("body", "headers", "query", "item");

  private final @Nullable Expression split;
  private final Map<Field, Expression> fields = new EnumMap<>(Field.class);

  private enum Field {
    EVENT_TYPE,
    ENTITY_ID,
    EVENT_ID,
    OCCURRED_AT,
    DATA
  }

  Mapping(Setting setting) {
    Section section = setting.section();
    split = section.find("split").map(text -> text.expression(NAMES.subList(0, 3))).orElse(null);
    for (Field field : Field.values()) {
      section.find(Text.word(field)).ifPresent(text -> fields.put(field, text.expression(NAMES)));
    }
    section.rejectUnknownKeys();
  }

  void apply(Draft found, Inbound request, Consumer<Draft> events) {
    Object body = JsonValues.of(found.body);
    if (split == null) {
      events.accept(override(found, request, body));
      return;
    }
    Json items = evaluate("split", split, scope(request, body, Json.NULL));
    if (!items.isArray()) {
      throw new InvalidInputException(
          "map.split: \""
              + split
              + "\" gave "
              + Text.brief(items.toString(), 40)
              + ", not an array");
    }
    int index = 0;
    for (Iterator<Json> rest = items.elements().iterator(); rest.hasNext(); index++) {
      Draft item = found.copy().data(rest.next());
      // Under their request's one id, all items but the first would be duplicates.
      events.accept(
          override(found.id.asText().isEmpty() ? item : item.id(found.id, index), request, body));
    }
  }

  private Draft override(Draft draft, Inbound request, @Nullable Object body) {
    Expression.Scope scope = scope(request, body, draft.data);
    fields.forEach(
        (field, expression) -> {
          Json value = evaluate(Text.word(field), expression, scope);
          switch (field) {
            case EVENT_TYPE -> draft.type = value;
            case ENTITY_ID -> draft.entity = value;
            case EVENT_ID -> draft.id = value;
            case OCCURRED_AT -> draft.time = value;
            case DATA -> draft.data = value;
          }
          if (field == Field.EVENT_TYPE && value.isNull()) {
            draft.flaw = "map.event_type: \"" + expression + "\" gave null";
          }
        });
    return draft;
  }

  private static Json evaluate(String field, Expression expression, Expression.Scope scope) {
    try {
      return expression.evaluate(scope);
    } catch (InvalidInputException e) {
      throw e.at("map." + field);
    }
  }

  private static Expression.Scope scope(Inbound request, @Nullable Object body, Json item) {
    return name ->
        switch (name) {
          case "body" -> body;
          case "item" -> JsonValues.of(item);
          case "headers" -> withoutCredentials(request.headers());
          case "query" -> withoutCredentials(request.query());
          default -> null;
        };
  }

  /**
   * Names match in any case. Tokens are left out, so that {@code data: query} does not leak one.
   */
  private static Map<String, String> withoutCredentials(Map<String, String> values) {
    Map<String, String> visible = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    visible.putAll(values);
    List.of("authorization", "token", "access_token", "x-goog-channel-token")
        .forEach(visible::remove);
    return visible;
  }
}
