package dev.lull.support.json;

import dev.lull.support.text.WideText;
import java.math.BigDecimal;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** JSON as the Java values that expressions work on: text, numbers, booleans, maps and lists. */
public final class JsonValues {

  private static final Pattern NUMBER =
      Pattern.compile("[-+]?(\\d++\\.?\\d*+|\\.\\d++)([eE][-+]?\\d++)?");
  private static final Pattern WHOLE = Pattern.compile("0|-?[1-9]\\d{0,17}");

  private JsonValues() {}

  /** A read-only map or list that still has its original text. It is for one thread at a time. */
  public interface View {
    Json json();
  }

  public static @Nullable Object of(Json json) {
    if (json.isString()) {
      WideText.check("a text", json.length(), () -> isWide(json));
      return json.asText();
    }
    if (json.isObject()) {
      return new ObjectView(json);
    }
    if (json.isArray()) {
      return new ArrayView(json);
    }
    if (json.isNumber()) {
      return asWritten(json.toString());
    }
    return json.isNull() ? null : Boolean.valueOf(json.toString());
  }

  /** The number that the text spells, or null. */
  public static @Nullable Number number(String text) {
    if (!NUMBER.matcher(text).matches()) {
      return null;
    }
    BigDecimal exact = Canonical.exact(text);
    if (exact == null) {
      return Double.valueOf(text);
    }
    if (exact.scale() == 0 && exact.unscaledValue().bitLength() < Long.SIZE) {
      return exact.longValue();
    }
    return exact;
  }

  private static boolean isWide(Json string) {
    for (int at = string.start; at < string.end; at++) {
      char c = string.text.charAt(at);
      if (c > 0xff
          || (c == '\\'
              && string.text.charAt(++at) == 'u'
              && !string.text.startsWith("00", at + 1))) {
        return true;
      }
    }
    return false;
  }

  /** A number of an event's, which is printed again as it was written. */
  private static Number asWritten(String text) {
    if (WHOLE.matcher(text).matches()) {
      return Long.valueOf(text);
    }
    Number number = number(text);
    if (number != null && number.toString().equals(text)) {
      return number;
    }
    return Canonical.exact(text) == null ? new Inexact(text) : new Exact(text);
  }

  private static final class Exact extends BigDecimal {
    private final String text;

    Exact(String text) {
      super(text);
      this.text = text;
    }

    @Override
    public String toString() {
      return text;
    }
  }

  private static final class Inexact extends Number {
    private final String text;
    private final double value;

    Inexact(String text) {
      this.text = text;
      this.value = Double.parseDouble(text);
    }

    @Override
    public double doubleValue() {
      return value;
    }

    @Override
    public float floatValue() {
      return (float) value;
    }

    @Override
    public long longValue() {
      return (long) value;
    }

    @Override
    public int intValue() {
      return (int) value;
    }

    @Override
    public String toString() {
      return text;
    }
  }
}
