package dev.lull.coalesce;

import dev.lull.coalesce.Policy.Aggregation;
import dev.lull.coalesce.Policy.Emit;
import dev.lull.coalesce.Policy.Strategy;
import dev.lull.coalesce.Policy.TimeMode;
import dev.lull.config.Section;
import dev.lull.config.Setting;
import dev.lull.event.Event;
import dev.lull.expression.Expression;
import dev.lull.text.Patterns;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a source's {@code coalesce} list, and refuses settings that contradict each other. */
public final class RuleReader {

  private static final int DEFAULT_WINDOWS_TO_WAIT = 10;
  private static final int DEFAULT_COLLECT_COUNT = 1000;

  private final Emit defaultEmit;
  private final TimeMode defaultTime;
  private final int maxSize;

  public RuleReader(Section defaults, int maxSize) {
    this.defaultEmit = defaults.find("emit").map(emit -> emit.oneOf(Emit.class)).orElse(Emit.LAST);
    this.defaultTime =
        defaults.find("time").map(time -> time.oneOf(TimeMode.class)).orElse(TimeMode.PROCESSING);
    this.maxSize = maxSize;
    defaults.rejectUnknownKeys();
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
    Patterns match = section.require("match").patterns();
    Strategy strategy = section.require("strategy").oneOf(Strategy.class);
    Duration window = section.require("window").duration();
    Expression when = expression(section.find("when"));
    Expression value = expression(section.find("value"));
    Expression flushWhen = expression(section.find("flush_when"));
    Optional<Setting> key = section.find("key");
    Aggregation aggregation =
        section
            .find("aggregation")
            .map(word -> word.oneOf(Aggregation.class))
            .orElse(Aggregation.LATEST);
    Policy policy =
        new Policy(
            strategy,
            window,
            maxWait(section, strategy == Strategy.DEBOUNCE && value == null, window),
            section.find("emit").map(emit -> emit.oneOf(Emit.class)).orElse(defaultEmit),
            aggregation,
            section.find("time").map(time -> time.oneOf(TimeMode.class)).orElse(defaultTime),
            maxCount(section, aggregation),
            aggregation == Aggregation.LATEST ? null : maxSize,
            forgetAfter(section),
            section.find("initial").map(initial -> Rule.comparable(initial.json())).orElse(null),
            key.map(Setting::text).orElse(null),
            Objects.toString(value, null),
            Objects.toString(flushWhen, null));
    String name =
        section
            .find("name")
            .map(Setting::text)
            .orElse(match + (when == null ? "" : " when " + when));
    section.rejectUnknownKeys();
    check(section, policy);
    return new Rule(
        source,
        name,
        match,
        when,
        expression(key.filter(text -> !text.is(""))),
        value,
        flushWhen,
        policy,
        entry.json());
  }

  private static @Nullable Expression expression(Optional<Setting> setting) {
    return setting.map(text -> text.expression(Event.FIELDS)).orElse(null);
  }

  private static @Nullable Duration maxWait(
      Section section, boolean cappedByDefault, Duration window) {
    Setting written = section.find("max_wait").orElse(null);
    if (written == null) {
      return cappedByDefault ? window.multipliedBy(DEFAULT_WINDOWS_TO_WAIT) : null;
    }
    return written.is("none") ? null : written.duration();
  }

  private static @Nullable Integer maxCount(Section section, Aggregation aggregation) {
    Setting written = section.find("max_count").orElse(null);
    if (written == null) {
      return aggregation == Aggregation.COLLECT ? DEFAULT_COLLECT_COUNT : null;
    }
    return written.is("none") ? null : written.integer(1, Integer.MAX_VALUE);
  }

  private static @Nullable Duration forgetAfter(Section section) {
    return section
        .find("forget_after")
        .filter(after -> !after.is("never"))
        .map(Setting::positiveDuration)
        .orElse(null);
  }

  private static void check(Section section, Policy policy) {
    boolean batch = policy.strategy() == Strategy.BATCH;
    Duration maxWait = policy.maxWait();
    refuse(
        section,
        "value",
        batch && policy.value() != null,
        "needs strategy: debounce; a batch closes on time, whether or not anything changed");
    refuse(
        section,
        "max_wait",
        batch && maxWait != null,
        "needs strategy: debounce; a batch always closes one window after it opened");
    refuse(
        section,
        "max_wait",
        maxWait != null && maxWait.compareTo(policy.window()) < 0,
        "must be at least the window, or no window could ever go quiet");
    refuse(
        section,
        "value",
        policy.value() != null && policy.key() == null,
        "needs a key that says whose value it is, such as key: entity_id");
    refuse(
        section,
        "initial",
        policy.initial() != null && policy.value() == null,
        "needs a value to be compared with, such as value: data.status");
    refuse(
        section,
        "forget_after",
        policy.forgetAfter() != null && !policy.remembers(),
        "has nothing to forget: only rules with a value or time: event remember keys");
    refuse(
        section,
        "aggregation",
        policy.keepsParts() && policy.emit() == Emit.FIRST,
        "cannot go with emit: first, which releases before there is anything to combine; use emit: last or both");
  }

  private static void refuse(Section section, String key, boolean wrong, String why) {
    if (wrong) {
      throw section.require(key).error(why);
    }
  }
}
