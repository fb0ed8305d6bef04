package dev.lull.rules.coalesce;

import dev.lull.rules.event.Event;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Setting;
import dev.lull.support.expression.Expression;
import dev.lull.support.json.Json;
import dev.lull.support.text.Patterns;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The settings of a rule. */
final class RuleKeys {

  static final Patterns NO_TYPES = new Patterns(List.of());

  static final Kind<Expression> EXPRESSION = Kind.expression(Event.FIELDS);

  static final Key<Patterns> MATCH =
      Key.of("match", Kind.PATTERNS, "The event types that the rule takes.").required();
  static final Key<Expression> WHEN =
      Key.of("when", EXPRESSION, "A condition that the event must also meet.");
  static final Key<String> NAME =
      Key.of(
          "name",
          Kind.TEXT,
          "Identifies the rule's state and metrics. By default it is made from match and when.");
  static final Key<Policy.Strategy> STRATEGY =
      Key.of(
              "strategy",
              Kind.oneOf(Policy.Strategy.class),
              "debounce waits for silence; batch closes on time.")
          .required();
  static final Key<Setting> WINDOW =
      Key.of(
          "window",
          Kind.DURATION.or(Kind.TEXT),
          "The quiet period, or the batch's length. \"#{...}\" takes it from the event.");
  static final Key<Setting> SCHEDULE =
      Key.of(
          "schedule",
          Kind.TEXT.unread(),
          "Instead of window, on a batch: a five-field cron expression at whose next time it closes.");
  static final Key<Setting> TIMEZONE =
      Key.of(
          "timezone",
          Kind.TEXT.unread(),
          "The time zone of schedule and not_during, such as Europe/Berlin. \"#{...}\" takes it from the event.");
  static final Key<Optional<Duration>> MAX_WAIT =
      Key.of(
          "max_wait",
          Kind.DURATION.or("none"),
          "A debounce closes this long after it opened, quiet or not. By default ten windows, or none with value.");
  static final Key<Setting> KEY =
      Key.of(
          "key",
          Kind.TEXT.unread(),
          "An expression that groups events. \"\" makes one group. By default the event's type and entity.");
  static final Key<Expression> VALUE =
      Key.of(
          "value",
          EXPRESSION,
          "Only a change of this opens a window or restarts its quiet period.");
  static final Key<Json> INITIAL =
      Key.of("initial", Kind.JSON, "The value that a new key remembers.");
  static final Key<Policy.Emit> EMIT =
      Key.of(
          "emit",
          Kind.oneOf(Policy.Emit.class),
          "Release when the window closes (last), when it opens (first), both, or the first at once and the rest at the close (first_and_rest).");
  static final Key<Policy.Aggregation> AGGREGATION =
      Key.of(
              "aggregation",
              Kind.oneOf(Policy.Aggregation.class),
              "Release the latest event's data, all of it merged, or a list of it.")
          .orElse("latest");
  static final Key<Expression> UNIQUE_BY =
      Key.of(
          "unique_by",
          EXPRESSION,
          "With collect: an event replaces the earlier one for which this is the same.");
  static final Key<Optional<Integer>> MAX_COUNT =
      Key.of(
          "max_count",
          Kind.integer(1, Integer.MAX_VALUE).or("none"),
          "Closes at once with this many events. By default 1,000 for collect.");
  static final Key<Expression> FLUSH_WHEN =
      Key.of("flush_when", EXPRESSION, "Closes at once, with the event for which this holds.");
  static final Key<Patterns> FLUSH_ON =
      Key.of(
          "flush_on",
          Kind.TEXT.list().readBy(RuleKeys::patternsOrNone),
          "Event types that end an entity. They close its windows, and its value is forgotten.");
  static final Key<Policy.TimeMode> TIME =
      Key.of(
          "time",
          Kind.oneOf(Policy.TimeMode.class),
          "Go by arrival (processing) or by occurred_at (event).");
  static final Key<Optional<Duration>> FORGET_AFTER =
      Key.of(
          "forget_after",
          Kind.POSITIVE_DURATION.or("never"),
          "Drops the remembered value and time of a key that has been idle this long.");
  static final Key<Summarizer> SUMMARIZE =
      Key.of(
          "summarize",
          Summarizer.KIND,
          "Figures over a window's events, by name, for meta.summary.");
  static final Key<RateLimit> LIMIT =
      Key.of(
          "limit",
          RateLimit.KIND,
          "The most releases of a key in any span of time. A due window waits.");
  static final Key<QuietHours> NOT_DURING =
      Key.of(
          "not_during",
          Kind.TEXT.oneOrMore().map(QuietHours::of),
          "Spans of local time in which a due window waits, such as 22:00-07:00 or sat,sun.");
  static final Key<Patterns> CANCEL_ON =
      Key.of("cancel_on", Kind.PATTERNS, "Event types that discard their key's window.");
  static final Key<Expression> CANCEL_WHEN =
      Key.of(
          "cancel_when",
          EXPRESSION,
          "An event that is in match discards its key's window if this holds.");

  static final Keys ALL =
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
          FORGET_AFTER,
          SUMMARIZE,
          LIMIT,
          NOT_DURING,
          CANCEL_ON,
          CANCEL_WHEN);

  private RuleKeys() {}

  private static Patterns patternsOrNone(Setting types) {
    return types.list().isEmpty() ? NO_TYPES : types.patterns();
  }
}
