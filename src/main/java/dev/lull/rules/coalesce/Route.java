package dev.lull.rules.coalesce;

import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.support.text.InvalidInputException;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where a source's rules send an event. */
public sealed interface Route permits Route.Pass, Route.Drop, Route.Reject, Arrival {

  Event event();

  /** The rule that took the event; empty if none did. */
  default String ruleName() {
    return "";
  }

  /** The keys whose windows the event discards, by {@code cancel_on} or {@code cancel_when}. */
  default List<AffectedKey> cancels() {
    return List.of();
  }

  /** Names the events that this one is delivered in order with; null if there are none. */
  default @Nullable String laneKey() {
    return event().entityId();
  }

  /** No window holds the event, so it is released at once. */
  record Pass(Event event, List<AffectedKey> cancels) implements Route {}

  /** The source's {@code drop_when} holds for the event. */
  record Drop(Event event) implements Route {}

  /** The source could not read the event, or a rule's expression failed on it. */
  record Reject(Event event, String ruleName, String reason) implements Route {}

  static Route of(Incoming incoming, List<Rule> rules, Consumer<String> notes) {
    if (incoming.rejection() != null) {
      return new Reject(incoming.event(), "", incoming.rejection());
    }
    return incoming.dropped() ? new Drop(incoming.event()) : first(incoming, rules, notes);
  }

  /** The first rule that fits takes the event. {@code notes} gets hints for the sender. */
  static Route of(Event event, List<Rule> rules, Consumer<String> notes) {
    return first(new Incoming(event, null), rules, notes);
  }

  private static Route first(Incoming incoming, List<Rule> rules, Consumer<String> notes) {
    Event event = incoming.event();
    Rule judging = null;
    try {
      // Any rule's window can be cancelled, also by an event that an earlier rule takes.
      List<AffectedKey> cancels = List.of();
      Rule taking = null;
      for (Rule rule : rules) {
        judging = rule;
        if (rule.isCancelledBy(event)) {
          cancels =
              Stream.concat(cancels.stream(), rule.keyCancelledBy(event, notes).stream()).toList();
        } else if (taking == null && rule.takes(event)) {
          taking = rule;
        }
      }
      judging = taking;
      return taking == null ? new Pass(event, cancels) : taking.route(incoming, cancels, notes);
    } catch (InvalidInputException e) {
      return new Reject(
          event, judging == null ? "" : judging.name(), String.valueOf(e.getMessage()));
    }
  }

  /** The final route, which may depend on the time of arrival. */
  default Route at(Instant now) {
    return this;
  }
}
