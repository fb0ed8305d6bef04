package dev.lull.source.postgres;

/** Writes an array's text, such as <code>{{1,NULL},{"a b",4}}</code>, as nested JSON arrays. */
record ArrayWriter(ColumnType.ValueWriter element, char delimiter)
    implements ColumnType.ValueWriter {

  @Override
  public void write(String text, StringBuilder json) {
    // An array that does not start at index 1 has its bounds before the first brace.
    int at = text.indexOf('{');
    while (at < text.length()) {
      char c = text.charAt(at);
      if (c == '{' || c == '}' || c == delimiter) {
        json.append(c == '{' ? '[' : c == '}' ? ']' : ',');
        at++;
      } else {
        at = c == '"' ? writeQuoted(text, at, json) : writeBare(text, at, json);
      }
    }
  }

  /** Writes the element that starts here, and returns where it ends. */
  private int writeQuoted(String text, int start, StringBuilder json) {
    StringBuilder value = new StringBuilder();
    int at = start + 1;
    while (text.charAt(at) != '"') {
      if (text.charAt(at) == '\\') {
        at++;
      }
      value.append(text.charAt(at++));
    }
    element.write(value.toString(), json);
    return at + 1;
  }

  private int writeBare(String text, int start, StringBuilder json) {
    int end = start;
    while (text.charAt(end) != delimiter && text.charAt(end) != '}') {
      end++;
    }
    String value = text.substring(start, end);
    if (value.equals("NULL")) {
      json.append("null");
    } else {
      element.write(value, json);
    }
    return end;
  }
}
