package dev.lull.text;

import java.util.List;

/** Globs on an event type, any of which may match. {@code *} is any run of characters. */
public final class Patterns {

  public static final Patterns ALL = new Patterns(List.of("*"));

  private final List<String> globs;
  private final List<String[]> pieces;

  public Patterns(List<String> globs) {
    this.globs = globs;
    this.pieces = globs.stream().map(glob -> glob.split("\\*", -1)).toList();
  }

  public boolean matches(String type) {
    for (String[] glob : pieces) {
      if (matches(glob, type)) {
        return true;
      }
    }
    return false;
  }

  /** A glob as a pattern for SQL's LIKE. */
  public static String like(String glob) {
    return glob.replaceAll("[\\\\%_]", "\\\\$0").replace('*', '%');
  }

  // Taking each piece at its first place never needs to backtrack, unlike a regular expression.
  private static boolean matches(String[] pieces, String type) {
    if (pieces.length == 1) {
      return type.equals(pieces[0]);
    }
    int at = pieces[0].length();
    for (int i = 1; i < pieces.length - 1; i++) {
      at = type.indexOf(pieces[i], at);
      if (at < 0) {
        return false;
      }
      at += pieces[i].length();
    }
    String last = pieces[pieces.length - 1];
    return type.startsWith(pieces[0]) && type.endsWith(last) && type.length() - last.length() >= at;
  }

  @Override
  public String toString() {
    return String.join(",", globs);
  }
}
