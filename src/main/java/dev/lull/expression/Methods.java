package dev.lull.expression;

import dev.lull.text.InvalidInputException;
import dev.lull.text.Spelling;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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

  private static final Set<String> WITH_REGEX =
      Set.of("matches", "split", "replaceAll", "replaceFirst");
  private static final Set<String> CHEAP =
      Set.of("length", "size", "isEmpty", "startsWith", "endsWith", "containsKey", "equals");
  private static final Pattern WIDTH = Pattern.compile("%[^a-zA-Z%]*");

  private Methods() {}

  static boolean isCheap(String name) {
    return CHEAP.contains(name);
  }

  /** A call on null is null. */
  static Node call(Node target, String name, List<Node> arguments) {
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
      for (Node argument : arguments) {
        values.add(Values.plain(argument.evaluate(evaluation)));
      }
      Call call = new Call(name, values, evaluation);
      return Values.of(
          regex != null && self instanceof String text ? call.onText(text, regex) : call.on(self));
    };
  }

  private record Call(String name, List<@Nullable Object> arguments, Evaluation evaluation) {

    @Nullable Object on(Object self) {
      if (name.equals("equals")) {
        return Values.same(self, arguments.get(0), budget());
      }
      if (name.equals("toString")) {
        budget().scan(Values.size(self));
        return Values.text(self);
      }
      if (self instanceof String text) {
        return onText(text);
      }
      if (self instanceof List<?> list) {
        return onList(list);
      }
      if (self instanceof Map<?, ?> members) {
        return onObject(members);
      }
      if (self instanceof Number number) {
        return onNumber(number);
      }
      throw notOf(self);
    }

    Object onText(String text, Regex regex) {
      return switch (name) {
        case "matches" -> regex.matches(text, budget());
        case "split" -> regex.split(text, wholeOr(1, 0), budget());
        default -> regex.replace(text, text(1), name.equals("replaceAll"), budget());
      };
    }

    private Object onText(String text) {
      return switch (name) {
        case "length" -> text.length();
        case "isEmpty" -> text.isEmpty();
        case "charAt" -> String.valueOf(text.charAt(whole(0)));
        case "codePointAt" -> text.codePointAt(whole(0));
        case "startsWith" -> text.startsWith(text(0), wholeOr(1, 0));
        case "endsWith" -> text.endsWith(text(0));
        case "contentEquals" -> text.contentEquals(text(0));
        case "equalsIgnoreCase" -> arguments.get(0) != null && text.equalsIgnoreCase(text(0));
        case "compareTo" -> text.compareTo(text(0));
        case "compareToIgnoreCase" -> text.compareToIgnoreCase(text(0));
        case "substring", "subSequence" ->
            made(text.substring(whole(0), wholeOr(1, text.length())));
        case "concat" -> made(text.concat(text(0)));
        case "repeat" -> {
          budget().make((long) text.length() * whole(0));
          yield text.repeat(whole(0));
        }
        default -> onWholeText(text);
      };
    }

    private Object onWholeText(String text) {
      budget().scan(text.length());
      return switch (name) {
        case "isBlank" -> text.isBlank();
        case "hashCode" -> text.hashCode();
        case "toLowerCase" -> changeCase(text, piece -> piece.toLowerCase(Locale.ROOT));
        case "toUpperCase" -> changeCase(text, piece -> piece.toUpperCase(Locale.ROOT));
        case "trim" -> text.trim();
        case "strip" -> text.strip();
        case "stripLeading" -> text.stripLeading();
        case "stripTrailing" -> text.stripTrailing();
        case "contains" -> text.contains(sought(text));
        case "indexOf" -> text.indexOf(sought(text), wholeOr(1, 0));
        case "lastIndexOf" -> text.lastIndexOf(sought(text), wholeOr(1, text.length()));
        case "replace" -> replace(text, sought(text), text(1));
        case "lines" -> listOf(() -> text.lines().iterator());
        case "formatted" -> formatted(text);
        default -> throw notOf(text);
      };
    }

    private @Nullable Object onList(List<?> list) {
      return switch (name) {
        case "size" -> list.size();
        case "isEmpty" -> list.isEmpty();
        case "get" -> Containers.index(list, (long) whole(0), false, evaluation);
        case "subList" -> listOf(list.subList(whole(0), whole(1)));
        case "contains" -> position(list, arguments.get(0), true) >= 0;
        case "indexOf" -> position(list, arguments.get(0), true);
        case "lastIndexOf" -> position(list, arguments.get(0), false);
        case "containsAll" ->
            Values.list(arguments.get(0)).stream()
                .allMatch(wanted -> position(list, Values.of(wanted), true) >= 0);
        default -> throw notOf(list);
      };
    }

    private @Nullable Object onObject(Map<?, ?> members) {
      return switch (name) {
        case "size" -> members.size();
        case "isEmpty" -> members.isEmpty();
        case "get" -> Containers.index(members, arguments.get(0), false, evaluation);
        case "getOrDefault" ->
            members.containsKey(text(0)) ? members.get(text(0)) : arguments.get(1);
        case "containsKey" -> arguments.get(0) != null && members.containsKey(text(0));
        case "containsValue" -> position(members.values(), arguments.get(0), true) >= 0;
        case "keySet" -> listOf(members.keySet());
        case "values" -> listOf(members.values());
        case "entrySet" -> listOf(Containers.elements(members));
        default -> throw notOf(members);
      };
    }

    private Object onNumber(Number number) {
      BigDecimal exact = Arithmetic.decimal(number);
      return switch (name) {
        case "intValue", "longValue" -> Arithmetic.whole(exact);
        case "doubleValue" -> exact.setScale(Math.max(1, exact.scale()));
        case "abs" -> number instanceof Long ? Arithmetic.whole(exact.abs()) : exact.abs();
        case "toPlainString" -> exact.toPlainString();
        case "compareTo" -> exact.compareTo(Arithmetic.decimal(arguments.get(0)));
        default -> throw notOf(number);
      };
    }

    /** At worst a search compares what it seeks at every place, many characters at a time. */
    private String sought(String text) {
      String sought = text(0);
      budget().scan((long) text.length() * (sought.length() / 16));
      return sought;
    }

    private String replace(String text, String target, String replacement) {
      long size = text.length();
      for (int at = text.indexOf(target); at >= 0 && at < text.length(); ) {
        budget().spend(1);
        size += replacement.length() - target.length();
        at = text.indexOf(target, at + Math.max(1, target.length()));
      }
      budget().make(size);
      return text.replace(target, replacement);
    }

    /** In pieces, since Java copies its whole result for each letter that grows, as ß does. */
    private String changeCase(String text, Function<String, String> change) {
      StringBuilder out = new StringBuilder(text.length());
      for (int start = 0, end; start < text.length(); start = end) {
        end = Math.min(text.length(), start + 256);
        end += end < text.length() && Character.isLowSurrogate(text.charAt(end)) ? 1 : 0;
        out.append(change.apply(text.substring(start, end)));
      }
      return out.toString();
    }

    private String formatted(String format) {
      long size = format.length();
      for (Matcher found = WIDTH.matcher(format); found.find(); ) {
        size += Values.size(arguments);
        for (String digits : found.group().split("\\D+", -1)) {
          size += digits.isEmpty() ? 0 : Integer.parseInt(digits);
        }
        budget().checkSize(size);
      }
      budget().spend(size);
      // JSON does not tell 5 from 5.0, but Java's %f takes only the second.
      boolean decimals = format.matches("(?s)(?!.*%[^a-zA-Z%]*+[dxXo]).*");
      return String.format(
          Locale.ROOT,
          format,
          arguments.stream()
              .map(value -> decimals && value instanceof Long ? Arithmetic.decimal(value) : value)
              .toArray());
    }

    private int position(Iterable<?> elements, @Nullable Object wanted, boolean first) {
      int found = -1;
      int at = 0;
      for (Object element : elements) {
        budget().scan(Values.ELEMENT_SIZE + Values.size(element));
        if (Values.same(Values.of(element), wanted, budget())) {
          found = at;
          if (first) {
            break;
          }
        }
        at++;
      }
      return found;
    }

    private <T extends @Nullable Object> List<?> listOf(Iterable<T> elements) {
      Values.ListBuilder builder = new Values.ListBuilder(budget());
      elements.forEach(builder::add);
      return builder.list();
    }

    private String made(String text) {
      budget().make(text.length());
      return text;
    }

    private String text(int index) {
      Object value = arguments.get(index);
      if (value == null) {
        throw new InvalidInputException("an argument of " + name + "() is null");
      }
      budget().scan(Values.size(value));
      return Values.text(value);
    }

    private int whole(int index) {
      return Values.whole(arguments.get(index));
    }

    private int wholeOr(int index, int absent) {
      return index < arguments.size() ? whole(index) : absent;
    }

    private Budget budget() {
      return evaluation.budget;
    }

    private InvalidInputException notOf(Object self) {
      return new InvalidInputException(Values.kind(self) + " has no method " + name + "()");
    }
  }
}
