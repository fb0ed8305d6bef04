package dev.lull.support.expression;

import dev.lull.support.text.InvalidInputException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Steps into objects and lists: members and indexes. */
final class Containers {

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

  /** A negative index counts from the end only if it is a literal, and not the -1 of an indexOf. */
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
}
