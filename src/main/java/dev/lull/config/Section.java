package dev.lull.config;

import dev.lull.text.Spelling;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A mapping whose valid keys are those that its reader asks for. */
public final class Section {

  private final Setting self;
  private final Map<String, Setting> entries;
  private final Set<String> known = new LinkedHashSet<>();

  Section(Setting self, Map<String, Setting> entries) {
    this.self = self;
    this.entries = entries;
  }

  public Optional<Setting> find(String key) {
    known.add(key);
    return Optional.ofNullable(entries.get(key));
  }

  public Setting require(String key) {
    return find(key).orElseThrow(() -> missing(key));
  }

  /** The mapping under a key, which is empty if the key is left out. */
  public Section section(String key) {
    return find(key).orElse(self.absent(key)).section();
  }

  /** The "type" key, which may be left out where it equals the name. */
  public String type(String name, Collection<String> types) {
    if (types.contains(name) && find("type").isEmpty()) {
      return name;
    }
    return require("type").oneOf(types);
  }

  /** Refuses any key that was not asked for. Call it once the section has been read. */
  public void rejectUnknownKeys() {
    entries.forEach(
        (key, value) -> {
          if (!known.contains(key)) {
            throw value.error("unknown key" + Spelling.suggest(key, known));
          }
        });
  }

  public ConfigException error(String message) {
    return self.error(message);
  }

  /** A missing key is most often a misspelt one, and that is the line to point at. */
  private ConfigException missing(String key) {
    return entries.entrySet().stream()
        .filter(entry -> !known.contains(entry.getKey()) && Spelling.isNear(entry.getKey(), key))
        .findFirst()
        .map(
            entry ->
                entry.getValue().error("unknown key" + Spelling.suggest(entry.getKey(), known)))
        .orElse(error("\"" + key + "\" is required"));
  }
}
