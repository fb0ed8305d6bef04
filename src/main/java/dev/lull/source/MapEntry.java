package dev.lull.source;

import static java.util.Objects.requireNonNullElse;

import dev.lull.source.Mapping.Field;
import dev.lull.source.body.BodyFormats;
import dev.lull.source.body.Xml;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.config.Setting;
import dev.lull.support.expression.Expression;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonValues;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One entry of a {@code map}: when it applies, how it splits a body, and the fields it sets. */
final class MapEntry {

  private static final Kind<Setting> EXPRESSION = Kind.TEXT.unread();
  private static final Key<Setting> WHEN =
      Key.of("when", EXPRESSION, "The condition under which this entry applies.");
  private static final Key<Map<String, Setting>> LET =
      Key.of("let", EXPRESSION.byName(), "Names for expressions. Each may use those before it.");
  private static final Key<List<Setting>> SPLIT =
      Key.of(
          "split",
          EXPRESSION.oneOrMore(),
          "An expression for a list, each item of which is an event. Several split step by step.");

  static final Keys KEYS =
      Keys.of(WHEN, LET, SPLIT)
          .and(new Keys(Stream.of(Field.values()).<Key<?>>map(MapEntry::key).toList()));

  private final @Nullable Expression when;
  private final Map<String, Expression> lets = new HashMap<>();
  private final List<Expression> splits;
  private final Map<Field, Expression> fields = new EnumMap<>(Field.class);

  /** Whether {@code event_id} gives several events of one request the same id. */
  private final boolean sharesId;

  MapEntry(Section section, List<String> ownNames) {
    List<String> names = new ArrayList<>(List.of("body", "item", "parent"));
    names.addAll(ownNames);
    section
        .find(LET)
        .orElse(Map.of())
        .forEach(
            (name, written) -> {
              if (names.contains(name) || name.equals("root") || !name.matches("[a-zA-Z_]\\w*")) {
                throw written.error("must be a new name, of letters, digits and _");
              }
              lets.put(name, SourceFunctions.expression(written, names));
              names.add(name);
            });
    Function<Setting, Expression> parse = written -> SourceFunctions.expression(written, names);
    when = section.find(WHEN).map(parse).orElse(null);
    splits = section.find(SPLIT).orElse(List.of()).stream().map(parse).toList();
    for (Field field : Field.values()) {
      section.find(key(field)).map(parse).ifPresent(it -> fields.put(field, it));
    }
    section.rejectUnknownKeys();
    Expression id = fields.get(Field.EVENT_ID);
    sharesId = id != null && !reads(id, "item") && (splits() || !reads(id, "body"));
  }

  boolean alwaysApplies() {
    return when == null;
  }

  boolean sets(Field field) {
    return fields.containsKey(field);
  }

  boolean splits() {
    return !splits.isEmpty();
  }

  boolean splitsWholeBody() {
    return splits() && !reads(splits.get(0), "item");
  }

  /** Returns false, and gives nothing, if its condition does not hold. */
  boolean apply(Draft found, Expression.Scope own, Consumer<Draft> events) {
    Names names = new Names(found, own, found.data, null);
    Expression condition = when;
    if (condition != null && !at("when", () -> condition.holds(names))) {
      return false;
    }
    if (!splits()) {
      events.accept(override(found, names));
      return true;
    }
    int[] count = {0};
    split(
        0,
        names,
        item -> {
          int index = count[0]++;
          Draft draft = found.copy().data(item.json);
          draft.position = found.position * BodyFormats.MAX_EVENTS + index;
          // Under their request's one id, all items but the first would be duplicates.
          if (!found.id.asText().isEmpty()) {
            draft.id(found.id, index);
          }
          events.accept(override(draft, item));
        });
    return true;
  }

  private void split(int step, Names from, Consumer<Names> items) {
    if (step == splits.size()) {
      items.accept(from);
      return;
    }
    Expression split = splits.get(step);
    Json list = at("split", () -> split.evaluate(from));
    // XML cannot tell one element from a list of one. A later step may find nothing in an item.
    if (!list.isArray() && (list.isNull() ? step == 0 : !from.found.isXml)) {
      throw new InvalidInputException(
          "map.split: \"%s\" gave %s, not an array".formatted(split, list.brief(40)));
    }
    flatten(list, item -> split(step + 1, new Names(from.found, from.own, item, from), items));
  }

  private static Key<Setting> key(Field field) {
    return Key.of(Text.word(field), EXPRESSION, field.description);
  }

  private static void flatten(Json value, Consumer<Json> items) {
    if (value.isArray()) {
      value.elements().forEach(element -> flatten(element, items));
    } else if (!value.isNull()) {
      items.accept(value);
    }
  }

  private Draft override(Draft draft, Names names) {
    fields.forEach(
        (field, expression) -> {
          try {
            set(draft, field, expression.evaluate(names));
          } catch (InvalidInputException e) {
            // Only this event is at fault, and a source that polls goes on with the next.
            draft.flaw =
                requireNonNullElse(draft.flaw, "map." + Text.word(field) + ": " + e.getMessage());
          }
        });
    if (draft.type.isNull() && sets(Field.EVENT_TYPE)) {
      draft.noType = "map.event_type: \"" + fields.get(Field.EVENT_TYPE) + "\" gave null";
    }
    if (sharesId && !draft.id.isNull() && draft.position > 0) {
      draft.id(draft.id, draft.position);
    }
    return draft;
  }

  private static void set(Draft draft, Field field, Json value) {
    switch (field) {
      case EVENT_TYPE -> draft.type = Xml.textOf(value);
      case ENTITY_ID -> draft.entity = Xml.textOf(value);
      case EVENT_ID -> draft.id = Xml.textOf(value);
      case ID_SCOPE -> draft.idScope = Xml.textOf(value).asText();
      case OCCURRED_AT -> draft.time = Xml.textOf(value);
      case RANK -> draft.rank = rank(value);
      case DATA -> draft.data = value;
      case META -> draft.addMeta(value);
    }
  }

  private static int rank(Json value) {
    if (!value.isNull() && !value.toString().matches("-?\\d{1,3}")) {
      throw new InvalidInputException("expected a whole number from -999 to 999");
    }
    return value.isNull() ? 0 : (int) value.asLong();
  }

  private boolean reads(Expression expression, String name) {
    return expression.uses(name)
        || lets.entrySet().stream()
            .anyMatch(let -> expression.uses(let.getKey()) && reads(let.getValue(), name));
  }

  private static <T> T at(String key, Supplier<T> evaluation) {
    try {
      return evaluation.get();
    } catch (InvalidInputException e) {
      throw e.at("map." + key);
    }
  }

  /** What the expressions see at one item. Each value is computed once, if it is asked for. */
  private final class Names implements Expression.Scope {
    private final Draft found;
    private final Expression.Scope own;
    private final Json json;
    private final @Nullable Names parent;
    private final Map<String, @Nullable Object> values = new HashMap<>();

    Names(Draft found, Expression.Scope own, Json json, @Nullable Names parent) {
      this.found = found;
      this.own = own;
      this.json = json;
      this.parent = parent;
    }

    @Override
    public @Nullable Object get(String name) {
      if (!values.containsKey(name)) {
        values.put(name, compute(name));
      }
      return values.get(name);
    }

    @Override
    public ZoneId zone() {
      return found.zone;
    }

    private @Nullable Object compute(String name) {
      Expression let = lets.get(name);
      if (let != null) {
        return let.value(this);
      }
      return switch (name) {
        case "body" -> found.bodyValue();
        case "item" -> JsonValues.of(json);
        case "parent" -> parent == null ? null : parent.get("item");
        case "root" -> null;
        default -> own.get(name);
      };
    }
  }
}
