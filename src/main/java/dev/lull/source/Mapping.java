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
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A source's {@code map}: expressions that find events in any JSON, or override a preset. */
public final class Mapping {

  private final @Nullable Expression split;
  private final Map<Field, Expression> fields = new EnumMap<>(Field.class);

  private enum Field {
    EVENT_TYPE,
    ENTITY_ID,
    EVENT_ID,
    OCCURRED_AT,
    DATA
  }

  /** Its expressions may start from {@code body}, {@code item} and these names. */
  public Mapping(Setting setting, List<String> ownNames) {
    List<String> names = Stream.concat(Stream.of("body", "item"), ownNames.stream()).toList();
    Section section = setting.section();
    split = section.find("split").map(text -> text.expression(names)).orElse(null);
    for (Field field : Field.values()) {
      section.find(Text.word(field)).ifPresent(text -> fields.put(field, text.expression(names)));
    }
    section.rejectUnknownKeys();
  }

  /** Whether it finds events by itself, and does not just amend those in Lull's own format. */
  public boolean readsAnyShape() {
    return split != null || fields.containsKey(Field.EVENT_TYPE);
  }

  /** Gives the events in a draft's body. What the map does not set stays as the draft has it. */
  public void apply(Draft found, Expression.Scope own, Consumer<Draft> events) {
    Object body = JsonValues.of(found.body);
    if (split == null) {
      events.accept(override(found, own, body));
      return;
    }
    Json items = evaluate("split", split, scope(own, body, Json.NULL));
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
          override(found.id.asText().isEmpty() ? item : item.id(found.id, index), own, body));
    }
  }

  private Draft override(Draft draft, Expression.Scope own, @Nullable Object body) {
    Expression.Scope scope = scope(own, body, draft.data);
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

  private static Expression.Scope scope(Expression.Scope own, @Nullable Object body, Json item) {
    return name ->
        switch (name) {
          case "body" -> body;
          case "item" -> JsonValues.of(item);
          default -> own.get(name);
        };
  }
}
