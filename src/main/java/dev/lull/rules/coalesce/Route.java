package dev.lull.rules.coalesce;

import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.support.text.InvalidInputException;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/** Where a source's rules send an event. */
public sealed interface Route permits Route.Pass, Route.Drop, Route.Reject, Arrival {

  Event event();

  /** The rule that took the event; empty if none did. */
  default String ruleName() {
    return "";
  }

  /** No window holds it. */
  record Pass(Event event) implements Route {}

  /** Its source does not want it. */
  record Drop(Event event) implements Route {}

  static Route of(Incoming incoming, List<Rule> rules, Consumer<String> notes) {
    if (incoming.rejection() != null) {
      return new Reject(incoming.event(), "", incoming.rejection());
    }
    return incoming.dropped()
        ? new Drop(incoming.event())
        : first(incoming.event(), incoming.rank(), rules, notes);
  }

  /** A rule could not judge it. */
  record Reject(Event event, String ruleName, String reason) implements Route {}

  /** The first rule that fits takes the event. What its sender should know goes to the notes. */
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

  /** The route once the time of arrival is known. */
  default Route at(Instant now) {
    return this;
  }
}
