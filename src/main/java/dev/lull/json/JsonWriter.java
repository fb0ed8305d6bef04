package dev.lull.json;

import dev.lull.text.Text;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes Java values as JSON text, leaving embedded {@link Json} untouched. */
public final class JsonWriter {

  private JsonWriter() {}

  static String write(@Nullable Object value) {
    // A builder that has to grow doubles, which for a whole body is too much.
    int capacity = value instanceof String text ? quotedLength(text) : 16;
    return append(value, new StringBuilder(capacity)).toString();
  }

  public static StringBuilder append(@Nullable Object value, StringBuilder out) {
    if (value instanceof JsonValues.View view) {
      return out.append(view.json());
    }
    if (value instanceof Map<?, ?> members) {
      out.append('{');
      members.forEach(
          (name, member) ->
              append(member, quote(String.valueOf(name), out).append(':')).append(','));
      return close(out, '}');
    }
    if (value instanceof Object[] array) {
      return append(Arrays.asList(array), out);
    }
    if (value instanceof Collection<?> elements) {
      out.append('[');
      elements.forEach(element -> append(element, out).append(','));
      return close(out, ']');
    }
    if (value instanceof Double number && !Double.isFinite(number)) {
      return out.append("null");
    }
    boolean bare =
        value == null
            || value instanceof Json
            || value instanceof Number
            || value instanceof Boolean;
    return bare ? out.append(value) : quote(String.valueOf(value), out);
  }

  /** Lone surrogates are escaped too, since UTF-8 has no bytes for them. */
  public static StringBuilder quote(String text, StringBuilder out) {
    out.append('"');
    int copied = 0;
    for (int at = 0; at < text.length(); at++) {
      char c = text.charAt(at);
      if (needsEscape(text, at)) {
        out.append(text, copied, at).append(escape(c));
        copied = at + 1;
      }
    }
    return (copied == 0 ? out.append(text) : out.append(text, copied, text.length())).append('"');
  }

  private static int quotedLength(String text) {
    int length = text.length() + 2;
    for (int at = 0; at < text.length(); at++) {
      length += needsEscape(text, at) ? escape(text.charAt(at)).length() - 1 : 0;
    }
    return length;
  }

  private static boolean needsEscape(String text, int at) {
    char c = text.charAt(at);
    return c < ' ' || c == '"' || c == '\\' || Text.isLoneSurrogate(text, at);
  }

  private static String escape(char c) {
    return switch (c) {
      case '"', '\\' -> "\\" + c;
      case '\n' -> "\\n";
      case '\t' -> "\\t";
      default -> "\\u" + HexFormat.of().toHexDigits(c);
    };
  }

  private static StringBuilder close(StringBuilder out, char bracket) {
    if (out.charAt(out.length() - 1) == ',') {
      out.setLength(out.length() - 1);
    }
    return out.append(bracket);
  }
}
