package dev.lull.support.json;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonRawValue;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Pieces;
import dev.lull.support.text.Text;
import java.nio.CharBuffer;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A JSON value held as its own text, valid and free of white space.
 *
 * <p>No tree is built, so key order, digits and escapes come out as they went in, and a body costs
 * its length in memory whatever its shape. Members are found by skipping over the text.
 */
public final class Json {

  public static final Json NULL = trusted("null");
  public static final Json EMPTY_OBJECT = trusted("{}");

  /** Members are limited, since each takes some 150 bytes in a map, however short its text. */
  private static final int MAX_MEMBERS = 200_000;

  final String text;
  final int start;
  final int end;

  Json(String text, int start, int end) {
    this.text = text;
    this.start = start;
    this.end = end;
  }

  /** Wraps text that a {@code Json} once gave, such as a stored column. */
  public static Json trusted(String text) {
    return new Json(text, 0, text.length());
  }

  /** Like {@link #trusted}, for pieces that are joined only when the value is asked for. */
  public static Supplier<Json> later(Pieces text) {
    return () -> trusted(text.toString());
  }

  /** Encodes null, text, a number, a boolean, an instant, JSON, or maps and lists of these. */
  public static Json of(@Nullable Object value) {
    return value instanceof Json json ? json : trusted(JsonWriter.write(value));
  }

  /** An object of alternating names and values. */
  public static Json object(@Nullable Object... namesAndValues) {
    Map<@Nullable Object, @Nullable Object> members = new LinkedHashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      members.put(namesAndValues[i], namesAndValues[i + 1]);
    }
    return of(members);
  }

  public boolean isObject() {
    return text.charAt(start) == '{';
  }

  public boolean isArray() {
    return text.charAt(start) == '[';
  }

  public boolean isString() {
    return text.charAt(start) == '"';
  }

  public boolean isNull() {
    return text.charAt(start) == 'n';
  }

  public boolean isNumber() {
    return text.charAt(start) == '-' || Character.isDigit(text.charAt(start));
  }

  /** The member of that name (the last, if it is repeated), or null if there is none. */
  public @Nullable Json find(String name) {
    Json[] found = new Json[1];
    forEachMember(
        (member, value) -> {
          if (member.equals(name)) {
            found[0] = value;
          }
        });
    return found[0];
  }

  /** The value at a path of member names; {@link #NULL} if any is missing. */
  public Json at(String... path) {
    Json value = this;
    for (String name : path) {
      value = requireNonNullElse(value.find(name), NULL);
    }
    return value;
  }

  /** Visits an object's members in order. Any other value has none. */
  public void forEachMember(BiConsumer<String, Json> visitor) {
    int at = isObject() ? start + 1 : end;
    while (at < end - 1) {
      Json name = valueAt(at);
      Json value = valueAt(name.end + 1);
      visitor.accept(name.asText(), value);
      at = value.end + 1;
    }
  }

  /** Refuses an object too wide for a map. {@link #forEachMember} takes any. */
  public Map<String, Json> members() {
    Map<String, Json> members = new LinkedHashMap<>();
    forEachMember(
        (name, value) -> {
          members.put(name, value);
          checkMembers(members.size());
        });
    return members;
  }

  static void checkMembers(int count) {
    if (count > MAX_MEMBERS) {
      throw new InvalidInputException("an object has more than " + MAX_MEMBERS + " members");
    }
  }

  /** An array's elements, found as they are asked for. Any other value has none. */
  public Stream<Json> elements() {
    if (!isArray() || length() == 2) {
      return Stream.empty();
    }
    return Stream.iterate(
        valueAt(start + 1),
        Objects::nonNull,
        last -> last.end + 1 < end ? valueAt(last.end + 1) : null);
  }

  /** A string's characters; nothing for null; the JSON text of anything else. */
  public String asText() {
    if (!isString()) {
      return isNull() ? "" : toString();
    }
    Pieces unescaped = null;
    int copied = start + 1;
    for (int at = copied; at < end - 1; at++) {
      if (text.charAt(at) == '\\') {
        unescaped = unescaped == null ? new Pieces() : unescaped;
        unescaped.add(text, copied, at).add(String.valueOf(escapedAt(at + 1)));
        at += text.charAt(at + 1) == 'u' ? 5 : 1;
        copied = at + 1;
      }
    }
    return unescaped == null
        ? text.substring(copied, end - 1)
        : unescaped.add(text, copied, end - 1).toString();
  }

  /** Its start, as one line for a message. */
  public String brief(int length) {
    return Text.brief(text.substring(start, Math.min(end, start + 2 * length)), length);
  }

  /** For a value that is known to be a whole number. */
  public long asLong() {
    return Long.parseLong(toString());
  }

  /** This value, or the other if this is null. */
  public Json or(Json other) {
    return isNull() ? other : this;
  }

  public int length() {
    return end - start;
  }

  /** Its length in UTF-8. */
  public int byteLength() {
    int bytes = length();
    for (int at = start; at < end; at++) {
      char c = text.charAt(at);
      bytes += c < 0x80 ? 0 : c < 0x800 || Character.isSurrogate(c) ? 1 : 2;
    }
    return bytes;
  }

  public Pieces appendTo(Pieces out) {
    return out.add(text, start, end);
  }

  /** The same text, not copied. */
  public CharBuffer chars() {
    return CharBuffer.wrap(text, start, end);
  }

  /**
   * A copy that does not keep the larger text that it was found in alive. A value that is nearly
   * all of that text is not copied, since the copy would cost more memory than it frees.
   */
  public Json detached() {
    return text.length() - length() <= length() / 1000 ? this : trusted(toString());
  }

  private char escapedAt(int letter) {
    return switch (text.charAt(letter)) {
      case 'b' -> '\b';
      case 'f' -> '\f';
      case 'n' -> '\n';
      case 'r' -> '\r';
      case 't' -> '\t';
      case 'u' -> (char) HexFormat.fromHexDigits(text, letter + 1, letter + 5);
      default -> text.charAt(letter);
    };
  }

  /** The value that starts at this offset of the underlying text. */
  Json valueAt(int from) {
    int depth = 0;
    int at = from;
    for (; at < end; at++) {
      char c = text.charAt(at);
      if (c == '"') {
        at = closingQuote(text, at);
      } else if (c == '{' || c == '[') {
        depth++;
      } else if (depth == 0 && (c == ',' || c == ':' || c == '}' || c == ']')) {
        break;
      } else if (c == '}' || c == ']') {
        depth--;
      }
    }
    return new Json(text, from, at);
  }

  /** Scans in a loop, since most strings are too short for {@code indexOf} to be faster. */
  static int closingQuote(String text, int openingQuote) {
    int at = openingQuote;
    do {
      at = text.indexOf('"', at + 1);
    } while (isEscaped(text, at));
    return at;
  }

  /** Whether an odd number of backslashes stands before this character. */
  private static boolean isEscaped(String text, int at) {
    int before = at - 1;
    while (text.charAt(before) == '\\') {
      before--;
    }
    return (at - before) % 2 == 0;
  }

  @JsonValue
  @JsonRawValue
  @Override
  public String toString() {
    return text.substring(start, end);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Json json
        && json.length() == length()
        && text.regionMatches(start, json.text, json.start, length());
  }

  @Override
  public int hashCode() {
    return toString().hashCode();
  }
}
