package dev.lull.expression;

import dev.lull.json.Json;
import dev.lull.text.InvalidInputException;
import java.util.AbstractMap;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Steps into objects and lists: members, indexes, selections and projections. */
final class Containers {

  /** What a loop pays for each element, beside what its body costs. */
  private static final int STEPS_PER_ELEMENT = 8;

  private Containers() {}

  static @Nullable Object member(@Nullable Object target, String name, Evaluation evaluation) {
    if (target instanceof Map<?, ?> members) {
      Object value = members.get(name);
      evaluation.missedField |= value == null && !members.containsKey(name);
      return Values.of(value);
    }
    boolean isList = target instanceof List;
    if ((isList && name.equals("size"))
        || ((isList || target instanceof String) && name.equals("length"))) {
      throw new InvalidInputException(
          "%s has no field \"%s\"; write %s"
              .formatted(Values.kind(target), name, isList ? "size()" : "length()"));
    }
    evaluation.missedField |= target != null;
    return null;
  }

  /** A negative index counts from the end if it was written so, and not, say, found by indexOf. */
  static @Nullable Object index(
      @Nullable Object target, @Nullable Object index, boolean written, Evaluation evaluation) {
    if (target == null || index == null) {
      evaluation.missedField |= target != null;
      return null;
    }
    if (!(index instanceof Number) || target instanceof Map) {
      evaluation.budget.scan(Values.size(index));
      return member(target, Values.text(index), evaluation);
    }
    List<?> list = target instanceof List<?> elements ? elements : List.of();
    long wanted = index instanceof Long whole ? whole : Values.whole(index);
    long at = wanted < 0 && written ? list.size() + wanted : wanted;
    if (at < 0 || at >= list.size()) {
      evaluation.missedField = true;
      return null;
    }
    Object element = Values.of(list.get((int) at));
    evaluation.budget.scan(Values.size(element));
    return element;
  }

  /** {@code ![body]}, where the body has this many parts. */
  static Node projection(Node target, Node body, int parts) {
    return evaluation -> {
      Object container = target.evaluate(evaluation);
      if (container == null) {
        return null;
      }
      BoundedList results = new BoundedList();
      for (Object element : elements(container)) {
        results.append(Values.plain(visit(element, body, parts, evaluation)), evaluation.budget);
      }
      return results;
    };
  }

  /** All that a test holds for ({@code ?}), the first ({@code ^}) or the last ({@code $}). */
  static Node selection(Node target, char which, Node test, int parts) {
    return evaluation -> {
      Object container = target.evaluate(evaluation);
      if (container == null) {
        return null;
      }
      BoundedList all = new BoundedList();
      Object one = null;
      for (Object element : elements(container)) {
        if (Values.isTrue(visit(element, test, parts, evaluation))) {
          one = element;
          if (which == '^') {
            break;
          }
          if (which == '?') {
            all.append(
                element instanceof Member member ? member.asObject() : element, evaluation.budget);
          }
        }
      }
      if (which == '?') {
        return container instanceof Map ? merged(all) : all;
      }
      return one instanceof Member member ? member.asObject() : Values.of(one);
    };
  }

  /** A list's elements, or an object's members. */
  static Iterable<?> elements(Object container) {
    if (container instanceof Map<?, ?> members) {
      return (Iterable<Member>) () -> members.entrySet().stream().map(Member::new).iterator();
    }
    if (container instanceof List<?> list) {
      return list;
    }
    throw Values.expected("a list or an object", container);
  }

  private static @Nullable Object visit(
      @Nullable Object element, Node body, int parts, Evaluation evaluation) {
    evaluation.budget.spend(STEPS_PER_ELEMENT + 2L * parts);
    evaluation.budget.scan(Values.size(element));
    Object outer = evaluation.element;
    evaluation.element = Values.of(element);
    Object result = body.evaluate(evaluation);
    evaluation.element = outer;
    return result;
  }

  /** One object of the members of several, whose names all differ. */
  private static @Nullable Object merged(List<?> objects) {
    StringBuilder text = new StringBuilder("{");
    for (Object object : objects) {
      String one = Values.json(object).toString();
      text.append(text.length() > 1 ? "," : "").append(one, 1, one.length() - 1);
    }
    return Values.of(Json.trusted(text.append('}').toString()));
  }

  /** An object's member as a loop sees it. Any other name would be null for every member. */
  private static final class Member extends AbstractMap<String, @Nullable Object> {
    private final String key;
    private final @Nullable Object value;

    Member(Map.Entry<?, ?> entry) {
      this.key = String.valueOf(entry.getKey());
      this.value = entry.getValue();
    }

    Object asObject() {
      return Collections.<String, @Nullable Object>singletonMap(key, value);
    }

    @Override
    public @Nullable Object get(Object name) {
      return switch (String.valueOf(name)) {
        case "key" -> key;
        case "value" -> value;
        default ->
            throw new InvalidInputException(
                "it loops over an object, whose members have only \"key\" and \"value\"");
      };
    }

    @Override
    public Set<Map.Entry<String, @Nullable Object>> entrySet() {
      Map<String, @Nullable Object> both = new LinkedHashMap<>(4);
      both.put("key", key);
      both.put("value", value);
      return both.entrySet();
    }
  }
}
