package dev.lull.support.text;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Globs on an event type, any of which may match. {@code *} is any run of characters. A glob that
 * starts with {@code !} excludes what it matches, and where all do, everything else matches.
 */
public final class Patterns {

  /**
   * A pushed change has one general type, where a fetched change has one of several. The general
   * type stands for those too, so that a rule works whichever way its source gets them.
   */
  private static final Map<String, String> ALIASES =
      Map.of("ha.state_changed", "home_assistant.*", "gmail.message_updated", "gmail.*");

  public static final Patterns ALL = new Patterns(List.of("*"));

  static final String NOT = "!";

  private final List<String> globs;
  private final List<String[]> included = new ArrayList<>();
  private final List<String[]> excluded = new ArrayList<>();

  public Patterns(List<String> globs) {
    this.globs = globs;
    for (String glob : globs) {
      boolean excludes = glob.startsWith(NOT);
      for (String meant : withAlias(glob.substring(excludes ? 1 : 0))) {
        (excludes ? excluded : included).add(meant.split("\\*", -1));
      }
    }
  }

  /** The glob itself, and the family that it stands for if it is an alias. */
  static List<String> withAlias(String glob) {
    String family = ALIASES.get(glob);
    return family == null ? List.of(glob) : List.of(glob, family);
  }

  public boolean matches(String type) {
    return (included.isEmpty() ? !excluded.isEmpty() : any(included, type)) && !any(excluded, type);
  }

  /** Whether some type that this one glob matches may also match these patterns. */
  boolean overlaps(String glob) {
    String[] pieces = glob.split("\\*", -1);
    if (pieces.length == 1) {
      return matches(glob);
    }
    return included.isEmpty()
        ? !excluded.isEmpty()
        : included.stream().anyMatch(own -> overlap(own, pieces));
  }

  /** Whether these patterns are sure to match every type that this one glob matches. */
  public boolean covers(String glob) {
    // Read as a type, the glob has stars that only a star of these patterns can match.
    return matches(glob)
        && (!glob.contains("*")
            || excluded.stream().noneMatch(own -> overlap(own, glob.split("\\*", -1))));
  }

  /** The globs that add types: those without {@code !}, or {@code *} if there are none. */
  public List<String> includedGlobs() {
    return included.isEmpty()
        ? ALL.globs
        : globs.stream().filter(glob -> !glob.startsWith(NOT)).toList();
  }

  /** The globs as they were written. */
  List<String> globs() {
    return globs;
  }

  /** A glob as a pattern for SQL's LIKE. */
  public static String like(String glob) {
    if (glob.startsWith(NOT)) {
      throw new InvalidInputException("a pattern cannot start with ! here; name the types to take");
    }
    return glob.replaceAll("[\\\\%_]", "\\\\$0").replace('*', '%');
  }

  /** Where both globs have a star, it can absorb the other's middle, so only the ends count. */
  private static boolean overlap(String[] glob, String[] starred) {
    if (glob.length == 1) {
      return matches(starred, glob[0]);
    }
    String end = glob[glob.length - 1];
    String otherEnd = starred[starred.length - 1];
    return (glob[0].startsWith(starred[0]) || starred[0].startsWith(glob[0]))
        && (end.endsWith(otherEnd) || otherEnd.endsWith(end));
  }

  private static boolean any(List<String[]> globs, String type) {
    for (String[] glob : globs) {
      if (matches(glob, type)) {
        return true;
      }
    }
    return false;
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
