package dev.lull.source.types;

import dev.lull.support.config.Setting;
import dev.lull.support.text.EventTypes;
import java.util.List;

/** Refuses, at its line, a pattern of event types that could never match. */
public final class PatternCheck {

  /** The settings of a rule or a watch that hold patterns. */
  private static final List<String> KEYS = List.of("match", "flush_on", "cancel_on");

  private PatternCheck() {}

  /**
   * Checks each pattern of one setting.
   *
   * @param where says whose types they are, as in {@link EventTypes#check}
   */
  public static void check(Setting patterns, EventTypes types, String where) {
    for (Setting item : patterns.list()) {
      checkGlob(item, types, where);
      // An exclusion only has an effect on what the rest of its list takes.
      if (item.text().strip().startsWith("!")) {
        String[] taken =
            patterns.list().stream()
                .map(other -> other.text().strip())
                .filter(glob -> !glob.startsWith("!"))
                .toArray(String[]::new);
        if (taken.length > 0) {
          checkGlob(item, EventTypes.of(taken), "that this list takes");
        }
      }
    }
  }

  static void checkRule(Setting rule, EventTypes types) {
    rule.entries()
        .forEach(
            (key, patterns) -> {
              if (KEYS.contains(key)) {
                check(patterns, types, "of this source");
              }
            });
  }

  private static void checkGlob(Setting glob, EventTypes types, String where) {
    glob.as(
        text -> {
          types.check(text.strip(), where);
          return text;
        });
  }
}
