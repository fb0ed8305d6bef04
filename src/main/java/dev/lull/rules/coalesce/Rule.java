package dev.lull.rules.coalesce;

import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.rules.time.Schedule;
import dev.lull.rules.time.WindowLength;
import dev.lull.support.config.Definition;
import dev.lull.support.expression.Expression;
import dev.lull.support.expression.Template;
import dev.lull.support.json.Canonical;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Patterns;
import dev.lull.support.text.Secrets;
import dev.lull.support.text.Text;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a source's {@code coalesce} list.
 *
 * @param key null both for the default key and for {@code key: ""}. {@link Policy#key} tells them
 *     apart
 */
public record Rule(
    String source,
    String name,
    Patterns match,
    @Nullable Expression when,
    @Nullable Expression key,
    @Nullable Expression value,
    @Nullable Template windowFromEvent,
    @Nullable Expression uniqueBy,
    @Nullable Expression flushWhen,
    Patterns flushOn,
    Patterns cancelOn,
    @Nullable Expression cancelWhen,
    Summarizer summarizer,
    @Nullable Template timezone,
    Policy policy,
    Definition definition) {

  private static final int LONGEST_PLAIN_VALUE = 200;

  /** The id under which one key's window and remembered state are stored. */
  public static UUID keyId(String source, String rule, String key) {
    return Text.fingerprint(source, rule, key);
  }

  /** A short text that two values share exactly when they are equal as JSON. */
  static String comparable(Json value) {
    String canonical = Canonical.of(value);
    return canonical.length() <= LONGEST_PLAIN_VALUE
        ? canonical
        : "#" + Text.fingerprint(canonical);
  }

  boolean takes(Event event) {
    return match.matches(event.type()) && (when == null || when.holds(event));
  }

  /** Whether the event's type matches {@code flush_on}. The rule need not take the event. */
  boolean endsEntity(Event event) {
    return flushOn.matches(event.type());
  }

  /** Whether the event discards a window of this rule, which then does not take it. */
  boolean isCancelledBy(Event event) {
    return cancelOn.matches(event.type())
        || (cancelWhen != null && match.matches(event.type()) && cancelWhen.holds(event));
  }

  /** The default key includes the type, so there {@code cancel_on} goes by the entity alone. */
  boolean cancelsWholeEntity(Event event) {
    return policy.key() == null && cancelOn.matches(event.type());
  }

  /** The key of an event that cancels. It has none if it lacks what the key is made of. */
  Optional<AffectedKey> keyCancelledBy(Event event, Consumer<String> notes) {
    Optional<AffectedKey> found = findKey(event);
    if (found.isEmpty()) {
      notes.accept("rule \"%s\" cancelled nothing for an event that has no key".formatted(name));
    }
    return found;
  }

  boolean mayCancel() {
    return cancelWhen != null || !cancelOn.equals(RuleKeys.NO_TYPES);
  }

  boolean setsFlushOn() {
    return !definition.filled().at(RuleKeys.FLUSH_ON.name()).isNull();
  }

  /**
   * The key that the other events of this event's entity have. There is no one such key under the
   * default key, which includes the type, or if the event lacks what the key is made of.
   */
  Optional<AffectedKey> keyOfEntity(Event event) {
    return key == null ? Optional.empty() : findKey(event);
  }

  private Optional<AffectedKey> findKey(Event event) {
    try {
      return Optional.ofNullable(keyOf(event))
          .map(text -> new AffectedKey(this, WindowKey.of(source, name, text)));
    } catch (InvalidInputException noKey) {
      return Optional.empty();
    }
  }

  /** Evaluates all that can be known of an event without its key's state. */
  Route route(Incoming incoming, List<AffectedKey> cancels, Consumer<String> notes) {
    Event event = incoming.event();
    String group = keyOf(event);
    if (group == null) {
      notes.accept(
          "rule \"%s\" let an event without entity_id pass at once, since it groups by event_type and entity_id; key: \"\" makes one group of all"
              .formatted(name));
      return new Route.Pass(event, cancels);
    }
    if (policy.inEventTime() && event.occurredAt() == null) {
      throw new InvalidInputException("occurred_at is missing, and the rule has time: event");
    }
    boolean flush = flushWhen != null && flushWhen.holds(event);
    Json unique = uniqueBy == null ? Json.NULL : uniqueBy.evaluate(event);
    return new Arrival(
        this,
        event,
        WindowKey.of(source, name, group),
        windowOf(event),
        valueOf(event, notes),
        unique.isNull() ? null : comparable(unique),
        summarizer.summarize(event, policy.inEventTime() ? event.occurredAt() : null),
        zoneOf(event),
        flush,
        endsEntity(event),
        incoming.rank(),
        incoming.isStaged(),
        cancels);
  }

  private ZoneId zoneOf(Event event) {
    try {
      return timezone == null ? ZoneOffset.UTC : Schedule.zoneNamed(timezone.text(event));
    } catch (InvalidInputException e) {
      throw e.at("timezone");
    }
  }

  private Duration windowOf(Event event) {
    return windowFromEvent == null ? policy.window() : WindowLength.of(windowFromEvent, event);
  }

  private @Nullable String keyOf(Event event) {
    if (key != null) {
      return event.keyBy(key);
    }
    if (policy.key() != null) {
      return "";
    }
    // Escaped, so that no other type and entity spell the same key.
    String type = event.type().replace("\\", "\\\\").replace(":", "\\:");
    return event.entityId() == null ? null : type + ":" + event.entityId();
  }

  @Nullable String valueOf(Event event, Consumer<String> notes) {
    if (value == null) {
      return null;
    }
    Json result = value.evaluate(event);
    if (result.isNull() && value.missesField(event)) {
      notes.accept(
          "rule \"%s\": the path in value \"%s\" is missing, so the value is null"
              .formatted(name, Secrets.mask(value.toString())));
    }
    return comparable(result);
  }
}
