package dev.lull.support.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.support.json.Json;
import dev.lull.support.json.JsonValues;
import dev.lull.support.text.InvalidInputException;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What expressions compute with: null, text, numbers, booleans, lists and maps. */
public final class Values {

  /** What an element adds to a list's size, beside its text. */
  static final int ELEMENT_SIZE = 24;

  private Values() {}

  /** Text as it is, nothing for null, and anything else as JSON. */
  public static String text(@Nullable Object value) {
    if (value instanceof String text) {
      return text;
    }
    if (value instanceof byte[] bytes) {
      return new String(bytes, UTF_8);
    }
    return value == null ? "" : json(value).asText();
  }

  /** The value as JSON. A part of a larger JSON value is not copied. */
  public static Json json(@Nullable Object value) {
    if (value instanceof JsonValues.View view) {
      return view.json();
    }
    if (value instanceof Json json) {
      return json;
    }
    return Json.of(plain(value));
  }

  /** The value as an exact number. Anything else is an error, also text that spells a number. */
  public static BigDecimal decimal(Object value) {
    return Arithmetic.decimal(value);
  }

  /** Converts a value from a scope, a function or a container to one that expressions use. */
  static @Nullable Object of(@Nullable Object value) {
    if (value instanceof Json json) {
      return JsonValues.of(json);
    }
    return value instanceof Integer number ? Long.valueOf(number) : value;
  }

  /** Turns bytes into text. They stay bytes only while they are passed on whole, as to a signer. */
  static @Nullable Object plain(@Nullable Object value) {
    return value instanceof byte[] bytes ? text(bytes) : value;
  }

  /** About how many characters a value takes. */
  static long size(@Nullable Object value) {
    if (value instanceof String text) {
      return text.length();
    }
    if (value instanceof JsonValues.View view) {
      return view.json().length();
    }
    if (value instanceof BoundedList list) {
      return list.characters();
    }
    if (value instanceof byte[] bytes) {
      return bytes.length;
    }
    if (value instanceof Map<?, ?> || value instanceof Collection<?>) {
      return containerSize(value);
    }
    if (value instanceof Json json) {
      return json.length();
    }
    return value instanceof Number && !(value instanceof Long) ? value.toString().length() : 0;
  }

  private static long containerSize(Object container) {
    long size = 0;
    if (container instanceof Map<?, ?> members) {
      for (Map.Entry<?, ?> member : members.entrySet()) {
        size += ELEMENT_SIZE + size(member.getKey()) + size(member.getValue());
      }
    } else {
      for (Object element : (Collection<?>) container) {
        size += ELEMENT_SIZE + size(element);
      }
    }
    return size;
  }

  /** An operand of {@code and}, {@code or}, {@code !} or {@code ?}. A missing flag is false. */
  static boolean isTrue(@Nullable Object value) {
    if (value == null || value instanceof Boolean) {
      return Boolean.TRUE.equals(value);
    }
    return switch (value instanceof String text && text.length() < 8
        ? text.strip().toLowerCase(Locale.ROOT)
        : "other") {
      case "true", "yes", "on", "1" -> true;
      case "false", "no", "off", "0", "" -> false;
      default -> throw expected("true or false", value);
    };
  }

  /** Equality as JSON has it: 1 is 1.0, and the order of members does not count. */
  static boolean same(@Nullable Object left, @Nullable Object right, Budget budget) {
    if (left instanceof String text) {
      boolean alike = right instanceof String other && other.length() == text.length();
      budget.scan(alike ? text.length() : 0);
      return text.equals(right);
    }
    if (left instanceof Number a && right instanceof Number b) {
      return Arithmetic.compare(a, b) == 0;
    }
    if (left instanceof List<?> a && right instanceof List<?> b) {
      budget.spend(size(a) + size(b));
      Iterator<?> others = b.iterator();
      for (Object element : a) {
        if (!others.hasNext() || !same(of(element), of(others.next()), budget)) {
          return false;
        }
      }
      return !others.hasNext();
    }
    if (left instanceof Map<?, ?> a && right instanceof Map<?, ?> b) {
      budget.spend(size(a) + size(b));
      return a.size() == b.size()
          && a.entrySet().stream()
              .allMatch(
                  member ->
                      b.containsKey(member.getKey())
                          && same(of(member.getValue()), of(b.get(member.getKey())), budget));
    }
    return left == null ? right == null : left instanceof Boolean && left.equals(right);
  }

  static int order(Object left, Object right, Budget budget) {
    if (left instanceof Number a && right instanceof Number b) {
      return Arithmetic.compare(a, b);
    }
    if (left instanceof String a && right instanceof String b) {
      budget.scan(Math.min(a.length(), b.length()));
      return a.compareTo(b);
    }
    if (left instanceof Boolean a && right instanceof Boolean b) {
      return a.compareTo(b);
    }
    throw new InvalidInputException(
        "cannot order %s and %s; #number(x) reads a number from text"
            .formatted(kind(left), kind(right)));
  }

  /** A position, a length or a count. */
  static int whole(@Nullable Object value) {
    Number number = Functions.number(value);
    if (number == null || number.doubleValue() != number.intValue()) {
      throw expected("a whole number", value);
    }
    return number.intValue();
  }

  static List<?> list(@Nullable Object value) {
    if (value instanceof List<?> list) {
      return list;
    }
    throw expected("a list", value);
  }

  /** Names the kind of value only, since an error is stored and the value may be private. */
  static InvalidInputException expected(String what, @Nullable Object found) {
    return new InvalidInputException("expected " + what + ", not " + kind(found));
  }

  static String kind(@Nullable Object value) {
    if (value == null || value instanceof Boolean) {
      return String.valueOf(value);
    }
    if (value instanceof Number) {
      return "a number";
    }
    if (value instanceof List) {
      return "a list";
    }
    return value instanceof Map ? "an object" : "text";
  }
}
