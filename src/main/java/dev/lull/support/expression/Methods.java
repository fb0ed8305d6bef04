package dev.lull.support.expression;

import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Spelling;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The methods of text, lists, objects and numbers. They are Java's, each with its cost. */
final class Methods {

  /** Each name, with the least and the most arguments that it takes. */
  private static final Map<String, List<Integer>> ARGUMENTS =
      Functions.byName(
          Map.of(
              List.of(0, 0),
              "length size isEmpty isBlank toLowerCase toUpperCase trim strip stripLeading"
                  + " stripTrailing lines toString hashCode keySet values entrySet abs intValue"
                  + " longValue doubleValue toPlainString",
              List.of(1, 1),
              "equals equalsIgnoreCase contentEquals compareTo compareToIgnoreCase endsWith"
                  + " contains containsAll containsKey containsValue get charAt codePointAt"
                  + " concat repeat matches",
              List.of(1, 2),
              "startsWith indexOf lastIndexOf substring split",
              List.of(2, 2),
              "replace replaceAll replaceFirst subSequence subList getOrDefault",
              List.of(0, 20),
              "formatted"));

  static final Set<String> WITH_REGEX = Set.of("matches", "split", "replaceAll", "replaceFirst");

  private Methods() {}

  /** A call on null is null. */
  static ExpressionNode call(ExpressionNode target, String name, List<ExpressionNode> arguments) {
    List<Integer> range = ARGUMENTS.get(name);
    if (range == null) {
      throw new InvalidInputException(
          "unknown method "
              + name
              + "()"
              + Spelling.suggest(name, new TreeSet<>(ARGUMENTS.keySet())));
    }
    Functions.checkCount(name, arguments.size(), range.get(0), range.get(1));
    Regex regex = WITH_REGEX.contains(name) ? new Regex(arguments.get(0)) : null;
    return evaluation -> {
      Object self = Values.plain(target.evaluate(evaluation));
      if (self == null) {
        return null;
      }
      List<@Nullable Object> values = new ArrayList<>(arguments.size());
      for (ExpressionNode argument : arguments) {
        values.add(Values.plain(argument.evaluate(evaluation)));
      }
      Call call = new Call(name, values, evaluation);
      return Values.of(
          regex != null && self instanceof String text
              ? new TextMethods(call).on(text, regex)
              : on(call, self));
    };
  }

  private static @Nullable Object on(Call call, Object self) {
    if (call.name().equals("equals")) {
      return Values.same(self, call.arguments().get(0), call.budget());
    }
    if (call.name().equals("toString")) {
      call.budget().scan(Values.size(self));
      return Values.text(self);
    }
    if (self instanceof String text) {
      return new TextMethods(call).on(text);
    }
    if (self instanceof List<?> list) {
      return onList(call, list);
    }
    if (self instanceof Map<?, ?> members) {
      return onObject(call, members);
    }
    if (self instanceof Number number) {
      return onNumber(call, number);
    }
    throw call.notOf(self);
  }

  private static @Nullable Object onList(Call call, List<?> list) {
    return switch (call.name()) {
      case "size" -> list.size();
      case "isEmpty" -> list.isEmpty();
      case "get" -> Containers.index(list, (long) call.whole(0), false, call.evaluation());
      case "subList" -> call.listOf(list.subList(call.whole(0), call.whole(1)));
      case "contains" -> position(call, list, call.arguments().get(0), true) >= 0;
      case "indexOf" -> position(call, list, call.arguments().get(0), true);
      case "lastIndexOf" -> position(call, list, call.arguments().get(0), false);
      case "containsAll" ->
          Values.list(call.arguments().get(0)).stream()
              .allMatch(wanted -> position(call, list, Values.of(wanted), true) >= 0);
      default -> throw call.notOf(list);
    };
  }

  private static @Nullable Object onObject(Call call, Map<?, ?> members) {
    return switch (call.name()) {
      case "size" -> members.size();
      case "isEmpty" -> members.isEmpty();
      case "get" -> Containers.index(members, call.arguments().get(0), false, call.evaluation());
      case "getOrDefault" ->
          members.containsKey(call.text(0)) ? members.get(call.text(0)) : call.arguments().get(1);
      case "containsKey" -> call.arguments().get(0) != null && members.containsKey(call.text(0));
      case "containsValue" -> position(call, members.values(), call.arguments().get(0), true) >= 0;
      case "keySet" -> call.listOf(members.keySet());
      case "values" -> call.listOf(members.values());
      case "entrySet" -> call.listOf(Comprehension.elements(members, List.of()));
      default -> throw call.notOf(members);
    };
  }

  private static Object onNumber(Call call, Number number) {
    BigDecimal exact = Arithmetic.decimal(number);
    return switch (call.name()) {
      case "intValue", "longValue" -> Arithmetic.whole(exact);
      case "doubleValue" -> exact.setScale(Math.max(1, exact.scale()));
      case "abs" -> number instanceof Long ? Arithmetic.whole(exact.abs()) : exact.abs();
      case "toPlainString" -> exact.toPlainString();
      case "compareTo" -> exact.compareTo(Arithmetic.decimal(call.arguments().get(0)));
      default -> throw call.notOf(number);
    };
  }

  private static int position(
      Call call, Iterable<?> elements, @Nullable Object wanted, boolean first) {
    int found = -1;
    int at = 0;
    for (Object element : elements) {
      call.budget().scan(Values.ELEMENT_SIZE + Values.size(element));
      if (Values.same(Values.of(element), wanted, call.budget())) {
        found = at;
        if (first) {
          break;
        }
      }
      at++;
    }
    return found;
  }
}
