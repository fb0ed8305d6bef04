package dev.lull.support.json;

import dev.lull.support.text.Pieces;
import dev.lull.support.text.Text;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes Java values as JSON text, leaving embedded {@link Json} untouched. */
public final class JsonWriter {

  private JsonWriter() {}

  static String write(@Nullable Object value) {
    Pieces out = new Pieces();
    write(value, out::add);
    return out.toString();
  }

  public static StringBuilder append(@Nullable Object value, StringBuilder out) {
    write(value, (text, start, end) -> out.append(text.substring(start, end)));
    return out;
  }

  public static StringBuilder quote(String text, StringBuilder out) {
    return append(text, out);
  }

  /** A JSON string in pieces, for text that may be as long as a body. */
  public static Pieces quoted(String text) {
    Pieces out = new Pieces();
    write(text, out::add);
    return out;
  }

  public static long quotedLength(String text) {
    long[] length = {0};
    write(text, (part, start, end) -> length[0] += end - start);
    return length[0];
  }

  /** Takes the text that is written, part by part. */
  private interface Output {
    void add(String text, int start, int end);

    default void add(String text) {
      add(text, 0, text.length());
    }
  }

  private static void write(@Nullable Object value, Output out) {
    if (value instanceof Json json) {
      out.add(json.text, json.start, json.end);
    } else if (value instanceof JsonValues.View view) {
      write(view.json(), out);
    } else if (value instanceof Map<?, ?> members) {
      String before = "";
      out.add("{");
      for (Map.Entry<?, ?> member : members.entrySet()) {
        out.add(before);
        write(String.valueOf(member.getKey()), out);
        out.add(":");
        write(member.getValue(), out);
        before = ",";
      }
      out.add("}");
    } else if (value instanceof Object[] array) {
      write(Arrays.asList(array), out);
    } else if (value instanceof Collection<?> elements) {
      String before = "";
      out.add("[");
      for (Object element : elements) {
        out.add(before);
        write(element, out);
        before = ",";
      }
      out.add("]");
    } else if (value instanceof Double number && !Double.isFinite(number)) {
      out.add("null");
    } else if (value == null || value instanceof Number || value instanceof Boolean) {
      out.add(String.valueOf(value));
    } else {
      out.add("\"");
      escape(String.valueOf(value), out);
      out.add("\"");
    }
  }

  private static void escape(String text, Output out) {
    int copied = 0;
    for (int at = 0; at < text.length(); at++) {
      if (needsEscape(text, at)) {
        out.add(text, copied, at);
        out.add(escape(text.charAt(at)));
        copied = at + 1;
      }
    }
    out.add(text, copied, text.length());
  }

  /** Lone surrogates are escaped too, since UTF-8 has no bytes for them. */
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
}
