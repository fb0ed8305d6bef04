package dev.lull.rules.coalesce;

import static dev.lull.support.text.Text.word;
import static java.util.Objects.requireNonNullElse;

import dev.lull.support.json.Json;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a rule that a window keeps for as long as it is open. Expressions are here as
 * text, so that editing one makes a different policy.
 *
 * @param window zero if it comes from the event or a schedule
 * @param initial the remembered value of a new key, in the form that {@link Arrival#value} has
 * @param maxSize what a merging or collecting window may grow to
 */
public record Policy(
    Strategy strategy,
    Duration window,
    @Nullable String windowFromEvent,
    @Nullable Schedule schedule,
    @Nullable Duration maxWait,
    Emit emit,
    Aggregation aggregation,
    TimeMode time,
    @Nullable Integer maxCount,
    @Nullable Integer maxSize,
    @Nullable Duration forgetAfter,
    @Nullable String initial,
    @Nullable String key,
    @Nullable String value,
    @Nullable String uniqueBy,
    @Nullable String flushWhen) {

  public enum Strategy {
    DEBOUNCE,
    BATCH
  }

  public enum Emit {
    LAST,
    FIRST,
    BOTH
  }

  public enum Aggregation {
    LATEST,
    MERGE,
    COLLECT
  }

  public enum TimeMode {
    PROCESSING,
    EVENT
  }

  /** Whether a key has anything to remember between its windows. */
  public boolean remembers() {
    return value != null || time == TimeMode.EVENT;
  }

  /** Whether all the events of a window are of one entity, whose id is in the key. */
  public boolean groupsByEntity() {
    return key == null || key.strip().equals("entity_id");
  }

  /** Whether a window needs every event, and not just the held one. */
  public boolean keepsParts() {
    return aggregation != Aggregation.LATEST;
  }

  /** The stored form. Durations are ISO 8601, which PostgreSQL reads as intervals. */
  public Json toJson() {
    return Json.object(
        "strategy",
        word(strategy),
        "window",
        window,
        "max_wait",
        maxWait,
        "emit",
        word(emit),
        "aggregation",
        word(aggregation),
        "time",
        word(time),
        "max_count",
        maxCount,
        "max_size",
        maxSize,
        "forget_after",
        forgetAfter,
        "initial",
        initial,
        "key",
        key,
        "value",
        value,
        "flush_when",
        flushWhen,
        "window_from_event",
        windowFromEvent,
        "schedule",
        schedule == null ? null : schedule.cron(),
        "timezone",
        schedule == null ? null : schedule.zone(),
        "unique_by",
        uniqueBy);
  }

  public static Policy fromJson(Json json) {
    return new Policy(
        constant(Strategy.class, json.at("strategy")),
        Duration.parse(json.at("window").asText()),
        optional(json.at("window_from_event"), text -> text),
        optional(
            json.at("schedule"),
            cron -> new Schedule(cron, ZoneId.of(json.at("timezone").asText()))),
        optional(json.at("max_wait"), Duration::parse),
        constant(Emit.class, json.at("emit")),
        constant(Aggregation.class, json.at("aggregation")),
        constant(TimeMode.class, json.at("time")),
        optional(json.at("max_count"), Integer::valueOf),
        optional(json.at("max_size"), Integer::valueOf),
        optional(json.at("forget_after"), Duration::parse),
        optional(json.at("initial"), text -> text),
        optional(json.at("key"), text -> text),
        optional(json.at("value"), text -> text),
        optional(json.at("unique_by"), text -> text),
        optional(json.at("flush_when"), text -> text));
  }

  /** Such as "debounce 30s, value data.state, emit both". Defaults go unsaid. */
  public String describe() {
    return word(strategy)
        + " "
        + (schedule != null ? schedule : requireNonNullElse(windowFromEvent, Times.format(window)))
        + (value == null ? "" : ", value " + value)
        + (emit == Emit.LAST ? "" : ", emit " + word(emit))
        + (keepsParts() ? ", " + word(aggregation) : "")
        + (time == TimeMode.EVENT ? ", event time" : "");
  }

  private static <E extends Enum<E>> E constant(Class<E> type, Json word) {
    return Enum.valueOf(type, word.asText().toUpperCase(Locale.ROOT));
  }

  private static <T> @Nullable T optional(Json value, Function<String, T> parser) {
    return value.isNull() ? null : parser.apply(value.asText());
  }
}
