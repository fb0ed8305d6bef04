package dev.lull.source;

import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.expression.Expression;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonPath;
import dev.lull.support.text.InvalidInputException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * {@code drop_when} and {@code redact}: the last step of every source, before rules and storage.
 */
public final class DropAndRedact {

  private static final Key<Expression> DROP_WHEN =
      Key.of(
          "drop_when",
          Kind.expression(Event.FIELDS),
          "A condition on the event. If it holds, the event is acknowledged and not stored.");
  private static final Key<List<JsonPath>> REDACT =
      Key.of(
          "redact",
          Kind.TEXT.map(DropAndRedact::path).list(),
          "Paths such as data.email or data.items.*.card, removed before rules, storage and logs.");

  public static final Keys KEYS = Keys.of(DROP_WHEN, REDACT);

  /** The start of an error that says where it is, and holds nothing of the input. */
  private static final Pattern PLACE =
      Pattern.compile(
          "((event \\d+|map\\.\\w+|occurred_at|drop_when|unwrap|invalid \\w+ at (line \\d+, column|row) \\d+): )*");

  private static final Pattern QUOTES_NO_INPUT =
      Pattern.compile(
          "the body is empty|event_type is missing, .*|\"[^\"]*\" gave null(, not an array)?");

  private final @Nullable Expression dropWhen;
  private final List<JsonPath> redacted;

  private DropAndRedact(@Nullable Expression dropWhen, List<JsonPath> redacted) {
    this.dropWhen = dropWhen;
    this.redacted = redacted;
  }

  public static DropAndRedact read(Section source) {
    return new DropAndRedact(
        source.find(DROP_WHEN).orElse(null), source.find(REDACT).orElse(List.of()));
  }

  /** The event as it is to be submitted. The condition still sees what is then removed. */
  public Incoming apply(Incoming incoming) {
    Incoming left = redacted.isEmpty() ? incoming : incoming.with(redact(incoming.event()));
    try {
      return dropWhen != null && dropWhen.holds(incoming.event()) ? left.drop() : left;
    } catch (InvalidInputException e) {
      return left.reject(safe("drop_when: " + e.getMessage()));
    }
  }

  public boolean redactsAnything() {
    return !redacted.isEmpty();
  }

  /** Whether anything at, above or below a path such as {@code data.owners} is removed. */
  public boolean redacts(String path) {
    return redactsAnything() && redacted.stream().anyMatch(JsonPath.parse(path)::overlaps);
  }

  /** An error about this source's input, as it may be shown and stored. */
  public String safe(String error) {
    return redactsAnything() ? withoutInput(error) : error;
  }

  /** Cuts an error down to its place, unless its message is known not to quote the input. */
  public static String withoutInput(String error) {
    Matcher place = PLACE.matcher(error);
    int end = place.lookingAt() ? place.end() : 0;
    if (QUOTES_NO_INPUT.matcher(error).region(end, error.length()).matches()) {
      return error;
    }
    return error.substring(0, end)
        + "cannot be read; the cause is withheld since it may quote what is private; for a request, \"lull check --request\" shows it";
  }

  private Event redact(Event event) {
    Json data = event.data();
    Json meta = event.meta();
    for (JsonPath path : redacted) {
      if (path.first().equals("data")) {
        data = path.rest().removeFrom(data);
      } else {
        meta = path.rest().removeFrom(meta);
        data = isOwnData(event) ? removeMeta(path, data) : data;
      }
    }
    return new Event(event.id(), event.type(), event.entityId(), event.occurredAt(), data, meta);
  }

  /** An event that was sent without "data" has the whole object that was sent as its data. */
  private static boolean isOwnData(Event event) {
    return event.data().find("event_type") != null && event.data().find("data") == null;
  }

  /**
   * Such data has the event's meta under "meta", and at the top the unknown fields that would
   * otherwise have joined it. A wildcard leaves the top alone, since it would take all the data.
   */
  private static Json removeMeta(JsonPath path, Json ownData) {
    Json left = path.removeFrom(ownData);
    return path.rest().first().equals("*") ? left : path.rest().removeFrom(left);
  }

  private static JsonPath path(String written) {
    JsonPath path = JsonPath.parse(written.strip());
    if (path.steps().size() < 2 || !List.of("data", "meta").contains(path.first())) {
      throw new InvalidInputException("a path names a field within data or meta, as in data.email");
    }
    return path;
  }
}
