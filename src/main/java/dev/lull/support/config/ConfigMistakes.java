package dev.lull.support.config;

import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/** Gathers the mistakes of a file's independent parts, so that one reading reports them all. */
public final class ConfigMistakes {

  private ConfigMistakes() {}

  /** Reads every part, and then throws one exception with the first mistake of each, if any. */
  public static void readEach(Map<String, Setting> parts, BiConsumer<String, Setting> reader) {
    // A mistake in what several parts share is met by each of them, and is reported once.
    Set<String> messages = new LinkedHashSet<>();
    parts.forEach(
        (name, part) -> {
          try {
            reader.accept(name, part);
          } catch (ConfigException e) {
            messages.add(String.valueOf(e.getMessage()));
          }
        });
    if (!messages.isEmpty()) {
      throw new ConfigException(String.join("\n", messages));
    }
  }
}
