package dev.lull.source;

import dev.lull.coalesce.RuleReader;
import dev.lull.coalesce.SourceRules;
import dev.lull.config.Section;
import dev.lull.config.Setting;
import dev.lull.http.AccessPolicy;

/** Forwards to {@link dev.lull.source.types.SourceReader} until its callers have moved. */
public final class SourceReader {

  private SourceReader() {}

  public static Source read(String name, Setting entry, RuleReader rules, AccessPolicy doors) {
    return new Source(dev.lull.source.types.SourceReader.read(name, entry, rules, doors));
  }

  public static SourceRules inlet(String name, Section section, RuleReader rules) {
    return dev.lull.source.types.SourceReader.rules(name, section, rules);
  }
}
