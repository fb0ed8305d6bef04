package dev.lull.rules.coalesce;

import static dev.lull.rules.coalesce.RuleKeys.AGGREGATION;
import static dev.lull.rules.coalesce.RuleKeys.CANCEL_ON;
import static dev.lull.rules.coalesce.RuleKeys.CANCEL_WHEN;
import static dev.lull.rules.coalesce.RuleKeys.EMIT;
import static dev.lull.rules.coalesce.RuleKeys.EXPRESSION;
import static dev.lull.rules.coalesce.RuleKeys.FLUSH_ON;
import static dev.lull.rules.coalesce.RuleKeys.FLUSH_WHEN;
import static dev.lull.rules.coalesce.RuleKeys.FORGET_AFTER;
import static dev.lull.rules.coalesce.RuleKeys.INITIAL;
import static dev.lull.rules.coalesce.RuleKeys.KEY;
import static dev.lull.rules.coalesce.RuleKeys.LIMIT;
import static dev.lull.rules.coalesce.RuleKeys.MATCH;
import static dev.lull.rules.coalesce.RuleKeys.MAX_COUNT;
import static dev.lull.rules.coalesce.RuleKeys.MAX_WAIT;
import static dev.lull.rules.coalesce.RuleKeys.NAME;
import static dev.lull.rules.coalesce.RuleKeys.NOT_DURING;
import static dev.lull.rules.coalesce.RuleKeys.NO_TYPES;
import static dev.lull.rules.coalesce.RuleKeys.SCHEDULE;
import static dev.lull.rules.coalesce.RuleKeys.STRATEGY;
import static dev.lull.rules.coalesce.RuleKeys.SUMMARIZE;
import static dev.lull.rules.coalesce.RuleKeys.TIME;
import static dev.lull.rules.coalesce.RuleKeys.TIMEZONE;
import static dev.lull.rules.coalesce.RuleKeys.UNIQUE_BY;
import static dev.lull.rules.coalesce.RuleKeys.VALUE;
import static dev.lull.rules.coalesce.RuleKeys.WHEN;
import static dev.lull.rules.coalesce.RuleKeys.WINDOW;
import static java.util.Objects.requireNonNullElse;

import dev.lull.rules.event.Event;
import dev.lull.rules.time.Schedule;
import dev.lull.rules.time.WindowLength;
import dev.lull.support.config.Definition;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.config.Setting;
import dev.lull.support.config.Templates;
import dev.lull.support.expression.Expression;
import dev.lull.support.expression.Template;
import dev.lull.support.expression.Vocabulary;
import dev.lull.support.json.Json;
import dev.lull.support.text.Patterns;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads a source's {@code coalesce} list. */
public final class RuleReader {

  /** The settings of one rule. */
  public static final Keys KEYS = RuleKeys.ALL;

  /** The top-level section with defaults for all rules. */
  public static final Key<Section> DEFAULTS =
      Key.of(
          "defaults",
          Kind.group(Keys.of(EMIT, TIME)),
          "Settings of the rules that do not have their own.");

  private static final int DEFAULT_WINDOWS_TO_WAIT = 10;
  private static final int DEFAULT_COLLECT_COUNT = 1000;

  private final Policy.Emit defaultEmit;
  private final Policy.TimeMode defaultTime;
  private final int maxSize;

  public RuleReader(Section defaults, int maxSize) {
    this(
        defaults.find(EMIT).orElse(Policy.Emit.LAST),
        defaults.find(TIME).orElse(Policy.TimeMode.PROCESSING),
        maxSize);
    defaults.rejectUnknownKeys();
  }

  private RuleReader(Policy.Emit defaultEmit, Policy.TimeMode defaultTime, int maxSize) {
    this.defaultEmit = defaultEmit;
    this.defaultTime = defaultTime;
    this.maxSize = maxSize;
  }

  /**
   * A text that another node can {@link #restore} the rules from, whatever its own defaults are.
   */
  public static String store(List<Rule> rules) {
    return Json.of(
            rules.stream()
                .map(
                    rule ->
                        Json.object(
                            "rule", rule.definition().toJson(), "policy", rule.policy().toJson()))
                .toList())
        .toString();
  }

  public static List<Rule> restore(String source, String stored) {
    return Json.trusted(stored)
        .elements()
        .map(
            entry -> {
              Policy policy = Policy.fromJson(entry.at("policy"));
              Definition definition = Definition.fromJson(entry.at("rule"));
              return new RuleReader(
                      policy.emit(), policy.time(), requireNonNullElse(policy.maxSize(), 0))
                  .rule(source, definition.setting(), () -> definition);
            })
        .toList();
  }

  public List<Rule> read(String source, List<Setting> entries) {
    Map<String, Rule> rules = new LinkedHashMap<>();
    for (Setting entry : entries) {
      Rule rule = rule(source, entry, entry::definition);
      if (rules.containsKey(rule.name())) {
        throw entry.error(
            "an earlier rule is also named \""
                + rule.name()
                + "\"; change its match, when or name");
      }
      checkReachable(rule, rules.values(), entry);
      rules.put(rule.name(), rule);
    }
    return List.copyOf(rules.values());
  }

  /** Refuses a rule if the earlier ones take every event that it could. */
  private static void checkReachable(Rule rule, Collection<Rule> earlier, Setting entry) {
    String when = String.valueOf(rule.when());
    List<Rule> ahead =
        earlier.stream()
            .filter(other -> !other.mayCancel())
            .filter(other -> other.when() == null || other.when().toString().equals(when))
            .toList();
    Set<String> names = new LinkedHashSet<>();
    for (String glob : rule.match().includedGlobs()) {
      Optional<Rule> first = ahead.stream().filter(other -> other.match().covers(glob)).findFirst();
      if (first.isEmpty()) {
        return;
      }
      names.add("\"" + first.get().name() + "\"");
    }
    throw entry.error(
        "is never reached: an event goes to the first rule that fits it, and all of this one's go to "
            + String.join(" or ", names)
            + "; move this rule up, or narrow the other's match or when");
  }

  /** The definition is asked for late, since the readers of the keys have the better errors. */
  private Rule rule(String source, Setting entry, Supplier<Definition> defined) {
    Section section = entry.section();
    RuleHints.check(entry);
    Patterns match = section.require(MATCH);
    Expression when = section.find(WHEN).orElse(null);
    Policy policy = policy(section);
    Definition definition = defined.get();
    String condition = when == null ? "" : " when " + definition.maskedText(WHEN.name());
    String name = section.find(NAME).orElse(match + condition);
    Rule rule =
        new Rule(
            source,
            name,
            match,
            when,
            section.find(KEY).filter(key -> !key.is("")).map(EXPRESSION::read).orElse(null),
            section.find(VALUE).orElse(null),
            windowFromEvent(section).orElse(null),
            section.find(UNIQUE_BY).orElse(null),
            section.find(FLUSH_WHEN).orElse(null),
            section.find(FLUSH_ON).orElse(policy.groupsByEntity() ? Deletions.TYPES : NO_TYPES),
            section.find(CANCEL_ON).orElse(NO_TYPES),
            section.find(CANCEL_WHEN).orElse(null),
            section.find(SUMMARIZE).orElse(Summarizer.NONE),
            section.find(TIMEZONE).map(RuleReader::template).orElse(null),
            policy,
            definition);
    RuleChecks.check(section, rule);
    section.rejectUnknownKeys();
    return rule;
  }

  private Policy policy(Section section) {
    Policy.Strategy strategy = section.require(STRATEGY);
    Optional<String> fromEvent =
        windowFromEvent(section).map(template -> section.require(WINDOW).text());
    boolean fixed = fromEvent.isEmpty() && !section.has(SCHEDULE);
    Duration window = fixed ? section.require(WINDOW).duration() : Duration.ZERO;
    Policy.Aggregation aggregation = section.require(AGGREGATION);
    boolean capped = strategy == Policy.Strategy.DEBOUNCE && fixed && !section.has(VALUE);
    // A scheduled digest has no default max_count, which would release it before its time.
    boolean counted = aggregation == Policy.Aggregation.COLLECT && !section.has(SCHEDULE);
    String key = section.find(KEY).map(Setting::text).orElse(null);
    boolean flushesOn = section.find(FLUSH_ON).filter(types -> !types.equals(NO_TYPES)).isPresent();
    Optional<Setting> timezone =
        section.has(SCHEDULE) || section.has(NOT_DURING)
            ? Optional.of(section.require(TIMEZONE))
            : Optional.empty();
    Optional<ZoneId> fixedZone =
        timezone
            .filter(zone -> template(zone).isConstant())
            .map(zone -> zone.as(Schedule::zoneNamed));
    return new Policy(
        strategy,
        window,
        fromEvent.orElse(null),
        section
            .find(SCHEDULE)
            .map(cron -> cron.as(text -> new Schedule(text, fixedZone.orElse(ZoneOffset.UTC))))
            .orElse(null),
        section
            .find(MAX_WAIT)
            .orElse(
                Optional.of(window.multipliedBy(DEFAULT_WINDOWS_TO_WAIT)).filter(wait -> capped))
            .orElse(null),
        section.find(EMIT).orElse(defaultEmit),
        aggregation,
        section.find(TIME).orElse(defaultTime),
        section
            .find(MAX_COUNT)
            .orElse(Optional.of(DEFAULT_COLLECT_COUNT).filter(count -> counted))
            .orElse(null),
        aggregation == Policy.Aggregation.LATEST ? null : maxSize,
        section.find(FORGET_AFTER).flatMap(after -> after).orElse(null),
        section.find(INITIAL).map(Rule::comparable).orElse(null),
        key,
        textOf(section, VALUE),
        textOf(section, UNIQUE_BY),
        textOf(section, FLUSH_WHEN),
        flushesOn && !Policy.groupsByEntity(key),
        section.find(SUMMARIZE).map(Summarizer::text).orElse(null),
        section.find(LIMIT).orElse(null),
        section.find(NOT_DURING).orElse(null),
        timezone
            .filter(zone -> fixedZone.isEmpty() || section.has(NOT_DURING))
            .map(Setting::text)
            .orElse(null));
  }

  private static @Nullable String textOf(Section section, Key<Expression> key) {
    return section.find(key).map(Expression::toString).orElse(null);
  }

  private static Optional<Template> windowFromEvent(Section section) {
    return section.find(WINDOW).flatMap(WindowLength::template);
  }

  private static Template template(Setting setting) {
    return Templates.text(setting, Vocabulary.of(Event.FIELDS));
  }
}
