package dev.lull.support.json;

import dev.lull.support.text.InvalidInputException;
import java.math.BigDecimal;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A text that two values share exactly when they are equal as JSON. It is stored, so its form must
 * never change.
 */
public final class Canonical {

  /** Exact arithmetic on more digits than this would take too long. */
  private static final int MAX_DIGITS = 1000;

  /** How much numbers such as 1e999 may add, once they are written out. */
  private static final int MAX_GROWTH = 1 << 20;

  /** A value is copied once for each object around it. */
  private static final long MAX_COPIED = 1 << 30;

  private final Json json;
  private int at;
  private int members;
  private int growth;
  private long copied;

  private Canonical(Json json) {
    this.json = json;
    this.at = json.start;
  }

  public static String of(Json json) {
    return new Canonical(json).value(new StringBuilder()).toString();
  }

  /** The number that the text spells, unless it has too many digits to work with. */
  static @Nullable BigDecimal exact(String number) {
    try {
      BigDecimal exact = number.length() > MAX_DIGITS ? null : new BigDecimal(number);
      return exact == null || Math.abs((long) exact.scale()) > MAX_DIGITS ? null : exact;
    } catch (NumberFormatException exponentTooLarge) {
      return null;
    }
  }

  private StringBuilder value(StringBuilder out) {
    return switch (json.text.charAt(at)) {
      case '{' -> object(out);
      case '[' -> array(out);
      default -> single(next(), out);
    };
  }

  private StringBuilder object(StringBuilder out) {
    Map<String, Json> sorted = new TreeMap<>();
    int outerMembers = members;
    while (hasMore('}')) {
      String name = next().asText();
      at++;
      sorted.put(name, Json.trusted(value(new StringBuilder()).toString()));
      Json.checkMembers(++members);
    }
    members = outerMembers;
    int before = out.length();
    copied += JsonWriter.append(sorted, out).length() - before;
    if (copied > MAX_COPIED) {
      throw new InvalidInputException("the value is too large, for its depth, to be compared");
    }
    return out;
  }

  private StringBuilder array(StringBuilder out) {
    out.append('[');
    for (String comma = ""; hasMore(']'); comma = ",") {
      value(out.append(comma));
    }
    return out.append(']');
  }

  private StringBuilder single(Json value, StringBuilder out) {
    if (value.isString()) {
      return JsonWriter.quote(value.asText(), out);
    }
    BigDecimal exact = value.isNumber() ? exact(value.toString()) : null;
    String plain = exact == null ? value.toString() : exact.stripTrailingZeros().toPlainString();
    growth += plain.length() - value.length();
    if (growth > MAX_GROWTH) {
      throw new InvalidInputException("the value has too many very large numbers to be compared");
    }
    return out.append(plain);
  }

  /** Steps past an opening bracket, a comma or the closing bracket. */
  private boolean hasMore(char closing) {
    if (json.text.charAt(at++) == closing) {
      return false;
    }
    if (json.text.charAt(at) == closing) {
      at++;
      return false;
    }
    return true;
  }

  private Json next() {
    Json value = json.valueAt(at);
    at = value.end;
    return value;
  }
}
