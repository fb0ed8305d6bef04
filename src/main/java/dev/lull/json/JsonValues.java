package dev.lull.json;

import java.math.BigDecimal;
import java.util.AbstractList;
import java.util.AbstractMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** JSON as the Java values that expressions work on: text, numbers, booleans, maps and lists. */
public final class JsonValues {

  /** Exact arithmetic on more digits than this would take too long. */
  private static final int MAX_DIGITS = 1000;

  private static final Pattern NUMBER =
      Pattern.compile("[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?");

  private JsonValues() {}

  /** A read-only map or list that still has its original text. */
  interface View {
    Json json();
  }

  public static @Nullable Object of(Json json) {
    if (json.isString()) {
      return json.asText();
    }
    if (json.isObject()) {
      return new ObjectView(json);
    }
    if (json.isArray()) {
      return new ArrayView(json);
    }
    if (json.isNumber()) {
      return number(json.toString());
    }
    return json.isNull() ? null : Boolean.valueOf(json.toString());
  }

  /** The number that the text spells, or null. */
  public static @Nullable Number number(String text) {
    if (!NUMBER.matcher(text).matches()) {
      return null;
    }
    BigDecimal exact = exact(text);
    if (exact == null) {
      return Double.valueOf(text);
    }
    if (exact.scale() == 0 && exact.unscaledValue().bitLength() < Long.SIZE) {
      return exact.longValue();
    }
    return exact;
  }

  /** A text that two values share exactly when they are equal as JSON. */
  public static String canonical(Json json) {
    return JsonWriter.write(normalize(json));
  }

  private static Object normalize(Json json) {
    if (json.isObject()) {
      Map<String, Object> sorted = new TreeMap<>();
      json.forEachMember((name, value) -> sorted.put(name, normalize(value)));
      return sorted;
    }
    if (json.isArray()) {
      return json.elements().map(JsonValues::normalize).toList();
    }
    if (json.isString()) {
      return json.asText();
    }
    BigDecimal exact = json.isNumber() ? exact(json.toString()) : null;
    return exact == null ? json : Json.trusted(exact.stripTrailingZeros().toPlainString());
  }

  private static @Nullable BigDecimal exact(String number) {
    try {
      BigDecimal exact = number.length() > MAX_DIGITS ? null : new BigDecimal(number);
      return exact == null || Math.abs((long) exact.scale()) > MAX_DIGITS ? null : exact;
    } catch (NumberFormatException exponentTooLarge) {
      return null;
    }
  }

  private static final class ObjectView extends AbstractMap<String, @Nullable Object>
      implements View {
    private final Json json;

    /** With "split", every item may ask for the same members of a large body. */
    private final Map<String, Member> asked = new HashMap<>(4);

    private record Member(boolean present, @Nullable Object value) {}

    ObjectView(Json json) {
      this.json = json;
    }

    @Override
    public Json json() {
      return json;
    }

    @Override
    public @Nullable Object get(Object name) {
      return member(name).value;
    }

    @Override
    public boolean containsKey(Object name) {
      return member(name).present;
    }

    private Member member(Object name) {
      return asked.computeIfAbsent(
          String.valueOf(name),
          first -> {
            Json found = json.find(first);
            return new Member(found != null, found == null ? null : JsonValues.of(found));
          });
    }

    @Override
    public Set<Map.Entry<String, @Nullable Object>> entrySet() {
      Map<String, @Nullable Object> members = new LinkedHashMap<>();
      json.forEachMember((name, value) -> members.put(name, JsonValues.of(value)));
      return members.entrySet();
    }

    @Override
    public String toString() {
      return json.toString();
    }
  }

  private static final class ArrayView extends AbstractList<@Nullable Object> implements View {
    private final Json json;
    private final List<Json> elements;

    ArrayView(Json json) {
      this.json = json;
      this.elements = json.elements().toList();
    }

    @Override
    public Json json() {
      return json;
    }

    @Override
    public @Nullable Object get(int index) {
      return JsonValues.of(elements.get(index));
    }

    @Override
    public int size() {
      return elements.size();
    }

    @Override
    public String toString() {
      return json.toString();
    }
  }
}
