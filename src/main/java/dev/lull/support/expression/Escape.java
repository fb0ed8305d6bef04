package dev.lull.support.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.support.json.JsonWriter;
import dev.lull.support.text.Pieces;
import dev.lull.support.text.Text;
import java.net.URLEncoder;
import java.util.regex.Pattern;

/** Where a template's value stands, and how it is kept from being more than text there. */
public enum Escape {
  PLAIN,

  /** Within one segment of a path, or one name or value of a query. */
  URL,

  /** Within one name or value of a form. */
  FORM,

  /** Within a header's value, where control characters become spaces. */
  HEADER,

  /** Within an element or a quoted attribute, of HTML too. */
  XML,

  /** Between the quotes of a JSON string. */
  JSON;

  private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

  public String apply(String text) {
    return this == PLAIN ? text : Pieces.map(text, this::escape);
  }

  private String escape(String text) {
    return switch (this) {
      case PLAIN -> text;
      case URL -> URLEncoder.encode(text, UTF_8).replace("+", "%20").replace("*", "%2A");
      case FORM -> URLEncoder.encode(text, UTF_8);
      case HEADER -> CONTROL.matcher(text).replaceAll(" ");
      case XML -> xml(text);
      case JSON -> {
        StringBuilder quoted = JsonWriter.quote(text, new StringBuilder());
        yield quoted.substring(1, quoted.length() - 1);
      }
    };
  }

  private static String xml(String text) {
    StringBuilder out = new StringBuilder(text.length());
    for (int at = 0; at < text.length(); at++) {
      char c = text.charAt(at);
      switch (c) {
        case '&' -> out.append("&amp;");
        case '<' -> out.append("&lt;");
        case '>' -> out.append("&gt;");
        case '"' -> out.append("&quot;");
        // In an attribute, a parser would turn the white space into plain spaces.
        case '\'', '\t', '\n', '\r' -> out.append("&#").append((int) c).append(';');
        // XML has no way to write these.
        default ->
            out.append(c < ' ' || c >= 0xfffe || Text.isLoneSurrogate(text, at) ? '\ufffd' : c);
      }
    }
    return out.toString();
  }
}
