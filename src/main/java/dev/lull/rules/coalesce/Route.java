package dev.lull.rules.coalesce;

import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.support.text.InvalidInputException;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Where a source's rules send an event. */
public sealed interface Route permits Route.Pass, Route.Drop, Route.Reject, Arrival {

  Event event();

  /** The rule that took the event; empty if none did. */
  default String ruleName() {
    return "";
  }

  /** Names the events that this one is delivered in order with; null if there are none. */
  default @Nullable String laneKey() {
    return event().entityId();
  }

  /** No window holds the event, so it is released at once. */
  record Pass(Event event) implements Route {}

  /** The source's {@code drop_when} holds for the event. */
  record Drop(Event event) implements Route {}

  /** The source could not read the event, or a rule's expression failed on it. */
  record Reject(Event event, String ruleName, String reason) implements Route {}

  static Route of(Incoming incoming, List<Rule> rules, Consumer<String> notes) {
    if (incoming.rejection() != null) {
      return new Reject(incoming.event(), "", incoming.rejection());
    }
    return incoming.dropped()
        ? new Drop(incoming.event())
        : first(incoming.event(), incoming.rank(), rules, notes);
  }

  /** The first rule that fits takes the event. {@code notes} gets hints for the sender. */
  static Route of(Event event, List<Rule> rules, Consumer<String> notes) {
    return first(event, 0, rules, notes);
  }

  private static Route first(Event event, int rank, List<Rule> rules, Consumer<String> notes) {
    for (Rule rule : rules) {
      try {
        if (rule.takes(event)) {
          return rule.route(event, rank, notes);
        }
      } catch (InvalidInputException e) {
        return new Reject(event, rule.name(), String.valueOf(e.getMessage()));
      }
    }
    return new Pass(event);
  }

  /** The final route, which may depend on the time of arrival. */
  default Route at(Instant now) {
    return this;
  }
}
