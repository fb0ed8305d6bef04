package dev.lull.source.types;

import dev.lull.coalesce.RuleReader;
import dev.lull.coalesce.SourceRules;
import dev.lull.config.Section;
import dev.lull.config.Setting;
import dev.lull.http.AccessPolicy;
import dev.lull.source.Screen;
import dev.lull.source.fetch.FetchingSource;
import dev.lull.source.http.Intake;
import dev.lull.source.sender.IntakeReader;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Reads the {@code sources} section. */
public final class SourceReader {

  private static final Duration DEFAULT_DEDUPE_WINDOW = Duration.ofDays(7);

  private SourceReader() {}

  public static Set<String> types() {
    Set<String> types = new TreeSet<>(IntakeReader.types());
    types.addAll(FetcherTypes.names());
    return types;
  }

  public static Source read(
      String name, Setting entry, RuleReader ruleReader, AccessPolicy access) {
    Section section = entry.section();
    String type = section.type(name, types());
    SourceRules rules = rules(name, section, ruleReader);
    Screen screen = Screen.read(section);
    Optional<FetchingSource> fetching = FetcherTypes.read(type, section, rules, screen);
    Optional<Intake> intake =
        fetching.isEmpty() || IntakeReader.saysWhoGetsIn(entry)
            ? Optional.of(IntakeReader.read(type, section, rules, screen, access))
            : Optional.empty();
    section.rejectUnknownKeys();
    return new Source(type, rules, screen, intake, fetching);
  }

  /** Only the rules and the dedupe window, for which no secret need be set. */
  public static SourceRules rules(String name, Section section, RuleReader reader) {
    return new SourceRules(
        name,
        section.find("dedupe_window").map(Setting::duration).orElse(DEFAULT_DEDUPE_WINDOW),
        reader.read(name, section.find("coalesce").map(Setting::list).orElse(List.of())));
  }
}
