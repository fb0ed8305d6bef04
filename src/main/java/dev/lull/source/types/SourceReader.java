package dev.lull.source.types;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.coalesce.Rule;
import dev.lull.rules.coalesce.RuleReader;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.rules.watch.WatchReader;
import dev.lull.source.DropAndRedact;
import dev.lull.source.fetch.FetchingSource;
import dev.lull.source.http.Intake;
import dev.lull.source.sender.IntakeReader;
import dev.lull.source.sender.Presets;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.config.Setting;
import dev.lull.support.http.AccessPolicy;
import dev.lull.support.text.EventTypes;
import java.time.Duration;
import java.util.AbstractSet;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Reads the {@code sources} section. */
public final class SourceReader {

  public static final Key<Map<String, Setting>> SOURCES =
      Key.of("sources", Kind.byType(SourceReader::keys), "Where events come from, by name.")
          .required();

  private static final Key<Duration> DEDUPE_WINDOW =
      Key.of("dedupe_window", Kind.DURATION, "How long an event_id is remembered.").orElse("7d");
  private static final Key<List<Setting>> COALESCE =
      Key.of(
          "coalesce",
          Kind.group(RuleReader.KEYS).unread().list(),
          "The source's rules. An event goes to the first that matches it.");

  private static final Key<List<Setting>> WATCH =
      Key.of(
          "watch",
          Kind.group(WatchReader.KEYS).unread().list(),
          "The source's watches, which notice what did not happen, or happened too often.");

  private SourceReader() {}

  /** The sources of a file by name, still unread. */
  public static Map<String, Setting> entries(Section root) {
    Map<String, Setting> entries = root.require(SOURCES);
    if (entries.isEmpty()) {
      throw root.error(SOURCES, "needs at least one source");
    }
    return entries;
  }

  public static Set<String> types() {
    Set<String> types = new TreeSet<>(Presets.names());
    types.addAll(FetcherTypes.names());
    return types;
  }

  /** All the keys of each type but {@code type} itself. */
  public static Map<String, Keys> keys() {
    Keys common =
        DropAndRedact.KEYS
            .and(DEDUPE_WINDOW, COALESCE, WATCH, Presets.EVENT_TYPES)
            .and(IntakeReader.KEYS);
    Map<String, Keys> fetching = FetcherTypes.keys();
    Map<String, Keys> keys = new TreeMap<>();
    types().forEach(type -> keys.put(type, common.and(fetching.getOrDefault(type, Keys.NONE))));
    return keys;
  }

  public static Source read(
      String name, Setting entry, RuleReader ruleReader, AccessPolicy access) {
    Section section = entry.section();
    FetcherTypes.refuseUnbuilt(name, section);
    String type = section.type(name, new Types());
    SourceRules rules = readRules(name, section, ruleReader);
    DropAndRedact dropAndRedact = DropAndRedact.read(section);
    Optional<FetchingSource> fetching = FetcherTypes.read(type, section, rules, dropAndRedact);
    List<EventTypes> implied = new ArrayList<>();
    fetching.ifPresent(source -> implied.add(source.fetcher().eventTypes()));
    Optional<Intake> intake = Optional.empty();
    if (fetching.isEmpty() || IntakeReader.configuresAccess(section)) {
      boolean startsPoll = fetching.filter(FetchingSource::pushStartsPoll).isPresent();
      IntakeReader reader = new IntakeReader(name, type, section);
      intake = Optional.of(reader.read(rules, dropAndRedact, access, startsPoll));
      if (!startsPoll) {
        implied.add(reader.eventTypes());
      }
    }
    EventTypes eventTypes = checkPatterns(section, EventTypes.union(implied.stream()));
    section.rejectUnknownKeys();
    return new Source(
        type, section.fingerprint(), eventTypes, rules, dropAndRedact, intake, fetching);
  }

  /** Reads only the rules and the dedupe window, for which no secret need be set. */
  public static SourceRules rules(String name, Section section, RuleReader reader) {
    SourceRules rules = readRules(name, section, reader);
    checkPatterns(section, EventTypes.ANY);
    return rules;
  }

  /** The same for a caller that reads nothing else. Of the other keys it checks only the names. */
  public static SourceRules rulesAlone(String name, Section section, RuleReader reader) {
    FetcherTypes.refuseUnbuilt(name, section);
    requireNonNull(keys().get(section.type(name, new Types()))).all().forEach(section::setting);
    section.rejectUnknownKeys();
    return rules(name, section, reader);
  }

  private static SourceRules readRules(String name, Section section, RuleReader reader) {
    List<Rule> rules = reader.read(name, section.find(COALESCE).orElse(List.of()));
    Set<String> ruleNames = rules.stream().map(Rule::name).collect(Collectors.toSet());
    return new SourceRules(
        name,
        section.require(DEDUPE_WINDOW),
        rules,
        WatchReader.read(name, section.find(WATCH).orElse(List.of()), ruleNames));
  }

  /** Checks the rules against the source's declared types, or else these, and returns the types. */
  private static EventTypes checkPatterns(Section section, EventTypes implied) {
    EventTypes types = section.find(Presets.EVENT_TYPES).orElse(implied);
    section.find(COALESCE).orElse(List.of()).forEach(rule -> PatternCheck.checkRule(rule, types));
    section.find(WATCH).orElse(List.of()).forEach(watch -> PatternCheck.checkRule(watch, types));
    return types;
  }

  /** The names of the source types. Listing them is slow, so only an error message does it. */
  private static final class Types extends AbstractSet<String> {
    @Override
    public boolean contains(Object type) {
      return FetcherTypes.names().contains(type) || Presets.exists(type.toString());
    }

    @Override
    public Iterator<String> iterator() {
      return types().iterator();
    }

    @Override
    public int size() {
      return types().size();
    }
  }
}
