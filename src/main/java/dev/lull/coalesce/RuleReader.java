package dev.lull.coalesce;

import static java.util.Objects.requireNonNullElse;

import dev.lull.config.ConfigFile;
import dev.lull.config.Key;
import dev.lull.config.Keys;
import dev.lull.config.Kind;
import dev.lull.config.Section;
import dev.lull.config.Setting;
import dev.lull.config.Templates;
import dev.lull.event.Event;
import dev.lull.expression.Expression;
import dev.lull.expression.Template;
import dev.lull.expression.Vocabulary;
import dev.lull.json.Json;
import dev.lull.text.InvalidInputException;
import dev.lull.text.Patterns;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a source's {@code coalesce} list, and refuses settings that contradict each other. */
public final class RuleReader {

  private static final Kind<Expression> EXPRESSION = Kind.expression(Event.FIELDS);

  private static final Key<Patterns> MATCH =
      Key.of("match", Kind.PATTERNS, "The event types that the rule takes.").required();
  private static final Key<Expression> WHEN =
      Key.of("when", EXPRESSION, "A condition that the event must also meet.");
  private static final Key<String> NAME =
      Key.of(
          "name",
          Kind.TEXT,
          "Identifies the rule's state and metrics. By default it is made from match and when.");
  private static final Key<Policy.Strategy> STRATEGY =
      Key.of(
              "strategy",
              Kind.oneOf(Policy.Strategy.class),
              "debounce waits for silence; batch closes on time.")
          .required();
  private static final Key<Setting> WINDOW =
      Key.of(
          "window",
          Kind.DURATION.or(Kind.TEXT),
          "The quiet period, or the batch's length. \"#{...}\" takes it from the event.");
  private static final Key<Setting> SCHEDULE =
      Key.of(
          "schedule",
          Kind.TEXT.unread(),
          "Instead of window, on a batch: a five-field cron expression at whose next time it closes.");
  private static final Key<ZoneId> TIMEZONE =
      Key.of(
          "timezone",
          Kind.TEXT.map(RuleReader::zone),
          "The schedule's time zone, such as Europe/Berlin.");
  private static final Key<Optional<Duration>> MAX_WAIT =
      Key.of(
          "max_wait",
          Kind.DURATION.or("none"),
          "A debounce closes this long after it opened, quiet or not. By default ten windows, or none with value.");
  private static final Key<Setting> KEY =
      Key.of(
          "key",
          Kind.TEXT.unread(),
          "An expression that groups events. \"\" makes one group. By default the event's type and entity.");
  private static final Key<Expression> VALUE =
      Key.of(
          "value",
          EXPRESSION,
          "Only a change of this opens a window or restarts its quiet period.");
  private static final Key<Json> INITIAL =
      Key.of("initial", Kind.JSON, "The value that a new key remembers.");
  private static final Key<Policy.Emit> EMIT =
      Key.of(
          "emit",
          Kind.oneOf(Policy.Emit.class),
          "Release when the window closes (last), when it opens (first), or both.");
  private static final Key<Policy.Aggregation> AGGREGATION =
      Key.of(
              "aggregation",
              Kind.oneOf(Policy.Aggregation.class),
              "Release the latest event's data, all of it merged, or a list of it.")
          .orElse("latest");
  private static final Key<Expression> UNIQUE_BY =
      Key.of(
          "unique_by",
          EXPRESSION,
          "With collect: an event replaces the earlier one for which this is the same.");
  private static final Key<Optional<Integer>> MAX_COUNT =
      Key.of(
          "max_count",
          Kind.integer(1, Integer.MAX_VALUE).or("none"),
          "Closes at once with this many events. By default 1,000 for collect.");
  private static final Key<Expression> FLUSH_WHEN =
      Key.of("flush_when", EXPRESSION, "Closes at once, with the event for which this holds.");
  private static final Key<Patterns> FLUSH_ON =
      Key.of(
          "flush_on",
          Kind.TEXT.list().readBy(RuleReader::patternsOrNone),
          "Event types that end an entity, and so first close the windows that hold it.");
  private static final Key<Policy.TimeMode> TIME =
      Key.of(
          "time",
          Kind.oneOf(Policy.TimeMode.class),
          "Go by arrival (processing) or by occurred_at (event).");
  private static final Key<Optional<Duration>> FORGET_AFTER =
      Key.of(
          "forget_after",
          Kind.POSITIVE_DURATION.or("never"),
          "Drops the remembered value and time of a key that has been idle this long.");

  /** Of one rule. */
  public static final Keys KEYS =
      Keys.of(
          MATCH,
          WHEN,
          NAME,
          STRATEGY,
          WINDOW,
          SCHEDULE,
          TIMEZONE,
          MAX_WAIT,
          KEY,
          VALUE,
          INITIAL,
          EMIT,
          AGGREGATION,
          UNIQUE_BY,
          MAX_COUNT,
          FLUSH_WHEN,
          FLUSH_ON,
          TIME,
          FORGET_AFTER);

  /** Of the {@code defaults} section. */
  public static final Keys DEFAULTS = Keys.of(EMIT, TIME);

  private static final int DEFAULT_WINDOWS_TO_WAIT = 10;
  private static final int DEFAULT_COLLECT_COUNT = 1000;
  private static final Patterns NO_TYPES = new Patterns(List.of());
  private static final Patterns ENDING_TYPES =
      new Patterns(List.of("*deleted", "*delete", "*removed", "*remove", "*trashed", "*destroyed"));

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
                .map(rule -> Json.object("rule", rule.written(), "policy", rule.policy().toJson()))
                .toList())
        .toString();
  }

  public static List<Rule> restore(String source, String stored) {
    return Json.trusted(stored)
        .elements()
        .map(
            entry -> {
              Policy policy = Policy.fromJson(entry.at("policy"));
              return new RuleReader(
                      policy.emit(), policy.time(), requireNonNullElse(policy.maxSize(), 0))
                  .rule(
                      source,
                      new ConfigFile("the rules in force", entry.at("rule").toString(), Map.of())
                          .root());
            })
        .toList();
  }

  public List<Rule> read(String source, List<Setting> entries) {
    Map<String, Rule> rules = new LinkedHashMap<>();
    for (Setting entry : entries) {
      Rule rule = rule(source, entry);
      if (rules.put(rule.name(), rule) != null) {
        throw entry.error(
            "an earlier rule is also named \""
                + rule.name()
                + "\"; change its match, when or name");
      }
    }
    return List.copyOf(rules.values());
  }

  private Rule rule(String source, Setting entry) {
    Section section = entry.section();
    Patterns match = section.require(MATCH);
    Expression when = section.find(WHEN).orElse(null);
    Policy policy = policy(section);
    String name = section.find(NAME).orElse(match + (when == null ? "" : " when " + when));
    boolean endsEntities =
        policy.groupsByEntity() && policy.aggregation() != Policy.Aggregation.COLLECT;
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
            section.find(FLUSH_ON).orElse(endsEntities ? ENDING_TYPES : NO_TYPES),
            policy,
            entry.selfContained());
    section.rejectUnknownKeys();
    check(section, policy);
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
    // A digest that went out early whenever it was long would not follow its schedule.
    boolean counted = aggregation == Policy.Aggregation.COLLECT && !section.has(SCHEDULE);
    return new Policy(
        strategy,
        window,
        fromEvent.orElse(null),
        section.find(SCHEDULE).map(cron -> schedule(cron, section.require(TIMEZONE))).orElse(null),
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
        section.find(KEY).map(Setting::text).orElse(null),
        textOf(section, VALUE),
        textOf(section, UNIQUE_BY),
        textOf(section, FLUSH_WHEN));
  }

  private static @Nullable String textOf(Section section, Key<Expression> key) {
    return section.find(key).map(Expression::toString).orElse(null);
  }

  private static Optional<Template> windowFromEvent(Section section) {
    return section
        .find(WINDOW)
        .map(window -> Templates.text(window, Vocabulary.of(Event.FIELDS)))
        .filter(template -> !template.isConstant());
  }

  private static Schedule schedule(Setting cron, ZoneId zone) {
    return cron.as(text -> new Schedule(text, zone));
  }

  private static ZoneId zone(String name) {
    try {
      return ZoneId.of(name.strip());
    } catch (DateTimeException e) {
      throw new InvalidInputException(
          "\"" + name + "\" is not a time zone, such as Europe/Berlin or UTC");
    }
  }

  private static Patterns patternsOrNone(Setting types) {
    return types.list().isEmpty() ? NO_TYPES : types.patterns();
  }

  private static void check(Section section, Policy policy) {
    boolean batch = policy.strategy() == Policy.Strategy.BATCH;
    boolean scheduled = policy.schedule() != null;
    Duration maxWait = policy.maxWait();
    refuse(
        section,
        SCHEDULE,
        scheduled && !batch,
        "needs strategy: batch; a debounce closes when events stop");
    refuse(
        section,
        WINDOW,
        scheduled && section.has(WINDOW),
        "cannot go with a schedule; keep one of them");
    refuse(section, TIMEZONE, !scheduled && section.find(TIMEZONE).isPresent(), "needs a schedule");
    refuse(
        section,
        WINDOW,
        policy.windowFromEvent() != null
            && !batch
            && policy.value() == null
            && !section.has(MAX_WAIT),
        "comes from the event, so the rule needs a max_wait, or a key that never rests would wait for ever");
    refuse(
        section,
        VALUE,
        batch && policy.value() != null,
        "needs strategy: debounce; a batch closes on time, whether or not anything changed");
    refuse(
        section,
        MAX_WAIT,
        batch && maxWait != null,
        "needs strategy: debounce; a batch always closes one window after it opened");
    refuse(
        section,
        MAX_WAIT,
        maxWait != null && maxWait.compareTo(policy.window()) < 0,
        "must be at least the window, or no window could ever go quiet");
    refuse(
        section,
        VALUE,
        policy.value() != null && policy.key() == null,
        "needs a key that says whose value it is, such as key: entity_id");
    refuse(
        section,
        INITIAL,
        policy.initial() != null && policy.value() == null,
        "needs a value to be compared with, such as value: data.status");
    refuse(
        section,
        FORGET_AFTER,
        policy.forgetAfter() != null && !policy.remembers(),
        "has nothing to forget: only rules with a value or time: event remember keys");
    refuse(
        section,
        UNIQUE_BY,
        policy.uniqueBy() != null && policy.aggregation() != Policy.Aggregation.COLLECT,
        "needs aggregation: collect");
    refuse(
        section,
        AGGREGATION,
        policy.keepsParts() && policy.emit() == Policy.Emit.FIRST,
        "cannot go with emit: first, which releases before there is anything to combine; use emit: last or both");
  }

  private static void refuse(Section section, Key<?> key, boolean wrong, String why) {
    if (wrong) {
      throw section.error(key, why);
    }
  }
}
