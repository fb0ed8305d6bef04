package dev.lull.expression;

import dev.lull.json.Json;
import dev.lull.json.JsonValues;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The functions that rewritten expressions call by name. Only {@code #number} is for users. */
final class ExpressionFunctions {

  private ExpressionFunctions() {}

  static @Nullable Number number(@Nullable Object value) {
    if (value instanceof String text) {
      return JsonValues.number(text.strip());
    }
    return value instanceof Number number ? number : null;
  }

  static @Nullable Object at(
      ExpressionContext context, @Nullable Object target, @Nullable Object index) {
    Object value = element(target, index);
    if (value == null
        && target != null
        && !(target instanceof Map<?, ?> map && map.containsKey(String.valueOf(index)))) {
      context.noteMissedField();
    }
    return value;
  }

  private static @Nullable Object element(@Nullable Object target, @Nullable Object index) {
    if (target instanceof Expression.Scope scope) {
      return scope.get(String.valueOf(index));
    }
    if (target instanceof Map<?, ?> map) {
      return map.get(String.valueOf(index));
    }
    List<?> list =
        target instanceof Object[] array
            ? Arrays.asList(array)
            : target instanceof List<?> l ? l : List.of();
    return index instanceof Number n && n.longValue() >= 0 && n.longValue() < list.size()
        ? list.get(n.intValue())
        : null;
  }

  static boolean same(@Nullable Object left, @Nullable Object right) {
    if (left == null || right == null || left instanceof String) {
      return Objects.equals(left, right);
    }
    return JsonValues.canonical(Json.of(left)).equals(JsonValues.canonical(Json.of(right)));
  }

  /** Plain SpEL would join in the word "null", and so give unrelated events one id or key. */
  static @Nullable Object plus(@Nullable Object left, @Nullable Object right) {
    if (left == null || right == null) {
      return null;
    }
    if (left instanceof Long a && right instanceof Long b) {
      return Math.addExact(a, b);
    }
    if (left instanceof Number && right instanceof Number) {
      return new BigDecimal(left.toString()).add(new BigDecimal(right.toString()));
    }
    return String.valueOf(left) + right;
  }

  /** With null this is NaN, for which every ordering is false. */
  static double order(@Nullable Object left, @Nullable Object right) {
    if (left == null || right == null) {
      return Double.NaN;
    }
    if (left instanceof String != right instanceof String) {
      throw new IllegalArgumentException(
          "cannot order text and a number; #number(x) reads a number from text");
    }
    return ExpressionContext.COMPARATOR.compare(left, right);
  }
}
