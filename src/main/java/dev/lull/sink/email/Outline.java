package dev.lull.sink.email;

import dev.lull.support.json.Json;

/** Lays JSON out for a person to read: a line for each value, indented under its name. */
final class Outline {

  /** Indenting makes a text many times longer, so what is larger or deeper stays JSON. */
  private static final int MAX_CHARS = 1 << 20;

  private static final int MAX_DEPTH = 8;

  private final StringBuilder out = new StringBuilder();

  private Outline() {}

  static String of(Json object) {
    if (object.length() > MAX_CHARS) {
      return object.toString();
    }
    Outline outline = new Outline();
    outline.addChildren(object, 0);
    return outline.out.toString();
  }

  private void addChildren(Json value, int depth) {
    if (value.isObject()) {
      value.forEachMember((name, member) -> add(name + ":", member, depth));
    } else {
      value.elements().forEach(element -> add("-", element, depth));
    }
  }

  private void add(String label, Json value, int depth) {
    String indent = "  ".repeat(depth);
    out.append(indent).append(label);
    boolean hasChildren = (value.isObject() || value.isArray()) && value.length() > "{}".length();
    if (hasChildren && depth < MAX_DEPTH) {
      out.append('\n');
      addChildren(value, depth + 1);
    } else {
      String text = value.isString() ? value.asText() : value.toString();
      out.append(' ').append(text.replace("\n", "\n  " + indent)).append('\n');
    }
  }
}
