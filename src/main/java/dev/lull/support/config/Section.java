package dev.lull.support.config;

import dev.lull.support.text.Spelling;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A mapping whose valid keys are those that its reader asks for. */
public final class Section {

  /** The top-level key that tells an editor where the schema is. */
  static final String EDITOR_HINT = "$schema";

  /** What other tools call a setting, and what Lull calls it. */
  private static final Map<String, String> OTHER_NAMES =
      Map.of(
          "body", "payload",
          "template", "payload",
          "endpoint", "url",
          "filter", "when",
          "if", "when",
          "condition", "when",
          "every", "poll_interval",
          "rules", "coalesce");

  private final Setting self;
  private final Map<String, Setting> entries;
  private final Set<String> known = new LinkedHashSet<>();

  Section(Setting self, Map<String, Setting> entries) {
    this.self = self;
    this.entries = entries;
  }

  /** The value that is written under a key. A default does not count. */
  public <T> Optional<T> find(Key<T> key) {
    return setting(key).map(key.kind()::read);
  }

  /** The value that is written under a key, or else its default. Without either it is an error. */
  public <T> T require(Key<T> key) {
    if (key.fallback() == null && !has(key)) {
      throw missing(key.name());
    }
    return section(key);
  }

  public boolean has(Key<?> key) {
    return setting(key).isPresent();
  }

  /** What is written under a key, not yet read. */
  public Optional<Setting> setting(Key<?> key) {
    known.add(key.name());
    return Optional.ofNullable(entries.get(key.name()));
  }

  /** The nested mapping under a key, which is empty if the key is left out. */
  public <T> T section(Key<T> key) {
    return key.kind().read(setting(key).orElseGet(() -> self.absent(key.name(), key.fallback())));
  }

  /** This section, with another's values for the keys that it leaves out. */
  public Section withDefaults(Setting defaults) {
    Map<String, Setting> merged = new LinkedHashMap<>(entries);
    defaults.entries().forEach(merged::putIfAbsent);
    Section section = new Section(self, merged);
    section.known.addAll(known);
    return section;
  }

  /** An error at the line of a key, or of the section if the key is left out. */
  public ConfigException error(Key<?> key, String message) {
    return setting(key).orElse(self.absent(key.name(), null)).error(message);
  }

  /** A variable of the environment, or else of {@code .env}. */
  public Optional<String> variable(String name) {
    return self.variable(name);
  }

  /** See {@link Setting#fingerprint}. */
  public String fingerprint() {
    return self.fingerprint();
  }

  /** The "type" key, which may be left out where it equals the name. */
  public String type(String name, Collection<String> types) {
    Key<String> type = typeKey(types);
    return types.contains(name) && !has(type) ? name : require(type);
  }

  static Key<String> typeKey(Collection<String> types) {
    return Key.of("type", Kind.oneOf(types), "May be left out where it equals the name.");
  }

  /** Refuses any key that was not asked for. Call it once the section has been read. */
  public void rejectUnknownKeys() {
    entries.forEach(
        (key, value) -> {
          if (!known.contains(key) && !(self.isRoot() && key.equals(EDITOR_HINT))) {
            String meant = OTHER_NAMES.getOrDefault(key, key);
            throw value.error(
                "unknown key" + Spelling.suggest(known.contains(meant) ? meant : key, known));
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
