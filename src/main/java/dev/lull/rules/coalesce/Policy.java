package dev.lull.rules.coalesce;

import static dev.lull.support.text.Text.word;
import static java.util.Objects.requireNonNullElse;

import dev.lull.rules.time.Schedule;
import dev.lull.support.json.Json;
import dev.lull.support.text.Secrets;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a rule that a window keeps for as long as it is open. Expressions are here as
 * text, so that editing one makes a different policy.
 *
 * @param window zero if it comes from the event or a schedule
 * @param initial the remembered value of a new key, in the form that {@link Arrival#value} has
 * @param maxSize how many bytes a merging or collecting window may grow to
 * @param timezone the setting as text, if {@code notDuring} needs it or it comes from the event
 * @param keyFollowsEntity whether the rule has both a key of its own and {@code flush_on}. Its
 *     events must then stay in order with their entity's deletion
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
    @Nullable String flushWhen,
    boolean keyFollowsEntity,
    @Nullable String summarize,
    @Nullable RateLimit limit,
    @Nullable QuietHours notDuring,
    @Nullable String timezone) {

  public enum Strategy {
    DEBOUNCE,
    BATCH
  }

  public enum Emit {
    LAST,
    FIRST,
    BOTH,
    FIRST_AND_REST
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
    return remembersEvents() || limit != null;
  }

  /** Whether a key remembers its last event's value or time. */
  boolean remembersEvents() {
    return value != null || inEventTime();
  }

  /** Whether a window that is due may have to wait. */
  boolean mayWait() {
    return limit != null || notDuring != null;
  }

  /** The most bytes that a key's summary and history can take when they are stored. */
  public int maxStateBytes() {
    return (summarize == null ? 0 : Summary.MAX_BYTES)
        + (limit == null ? 0 : KeyHistory.BYTES_PER_RELEASE * limit.count());
  }

  public boolean inEventTime() {
    return time == TimeMode.EVENT;
  }

  /** When a key that has an event now is forgotten, if it then stays idle. */
  @Nullable Instant forgetAt(Instant now) {
    if (forgetAfter == null && (limit == null || remembersEvents())) {
      return null;
    }
    // A key is kept for as long as its releases count against the limit.
    return Times.later(
        now.plus(forgetAfter == null ? Duration.ZERO : forgetAfter),
        now.plus(limit == null ? Duration.ZERO : limit.per()));
  }

  /** The entity or the key: whichever the released events are delivered in order by. */
  String laneKey(String windowKey, @Nullable String entityId) {
    return entityId != null && (key == null || keyFollowsEntity) ? entityId : windowKey;
  }

  /** Whether all the events of a window are of one entity, whose id is in the key. */
  public boolean groupsByEntity() {
    return groupsByEntity(key);
  }

  static boolean groupsByEntity(@Nullable String key) {
    return key == null || key.strip().equals("entity_id");
  }

  /** Whether a window needs every event, and not just the held one. */
  public boolean keepsParts() {
    return aggregation != Aggregation.LATEST;
  }

  /** The stored form. Durations are ISO 8601, which PostgreSQL reads as intervals. */
  public Json toJson() {
    Json always =
        Json.object(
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
    // Newer settings appear only where they are set. Otherwise an upgrade would change the stored
    // text of every rule, which counts as an edit.
    Map<String, Object> members = new LinkedHashMap<>(always.members());
    if (keyFollowsEntity) {
      members.put("key_follows_entity", true);
    }
    if (summarize != null) {
      members.put("summarize", summarize);
    }
    if (limit != null) {
      members.put("limit", Json.object("count", limit.count(), "per", limit.per()));
    }
    if (notDuring != null) {
      members.put("not_during", notDuring.spans());
    }
    if (mayWait()) {
      // This is for SQL, which must know how long a window can stay open past its deadline.
      members.put(
          "longest_wait",
          (limit == null ? Duration.ZERO : limit.per())
              .plus(notDuring == null ? Duration.ZERO : notDuring.longest()));
    }
    if (timezone != null) {
      members.put("timezone_setting", timezone);
    }
    return Json.of(members);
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
        optional(json.at("flush_when"), text -> text),
        !json.at("key_follows_entity").isNull(),
        optional(json.at("summarize"), text -> text),
        optional(
            json.at("limit", "per"),
            per -> new RateLimit((int) json.at("limit", "count").asLong(), Duration.parse(per))),
        json.at("not_during").isNull()
            ? null
            : QuietHours.of(json.at("not_during").elements().map(Json::asText).toList()),
        optional(json.at("timezone_setting"), text -> text));
  }

  /** A summary without the defaults, such as "debounce 30s, value data.state, emit both". */
  public String describe() {
    return word(strategy)
        + " "
        + (schedule != null
            ? (timezone == null ? schedule : "at \"" + schedule.cron() + "\"")
            : Secrets.mask(requireNonNullElse(windowFromEvent, Times.format(window))))
        + (value == null ? "" : ", value " + Secrets.mask(value))
        + (emit == Emit.LAST ? "" : ", emit " + word(emit))
        + (keepsParts() ? ", " + word(aggregation) : "")
        + (inEventTime() ? ", event time" : "")
        + (summarize == null ? "" : ", summarize")
        + (limit == null ? "" : ", limit " + limit)
        + (notDuring == null ? "" : ", not during " + String.join(" or ", notDuring.spans()))
        + (timezone == null ? "" : ", in " + Secrets.mask(timezone));
  }

  private static <E extends Enum<E>> E constant(Class<E> type, Json word) {
    return Enum.valueOf(type, word.asText().toUpperCase(Locale.ROOT));
  }

  private static <T> @Nullable T optional(Json value, Function<String, T> parser) {
    return value.isNull() ? null : parser.apply(value.asText());
  }
}
