package dev.lull.rules.coalesce;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Says in plain words which events pass a source's rules without being held, and why. */
public final class Passing {

  private Passing() {}

  /**
   * The kinds of event that these rules let pass. It is empty if they hold every event, or if there
   * are none.
   */
  public static Optional<String> kinds(List<Rule> rules) {
    List<String> kinds = new ArrayList<>();
    if (!rules.isEmpty()
        && rules.stream().noneMatch(rule -> rule.when() == null && rule.match().covers("*"))) {
      kinds.add("events that no rule takes");
    }
    if (rules.stream().anyMatch(Passing::needsEntity)) {
      kinds.add("events without an entity_id");
    }
    return kinds.isEmpty() ? Optional.empty() : Optional.of(String.join(", and ", kinds));
  }

  /**
   * Why an event passed these rules, given that it did. No expression is evaluated again, so the
   * event's data is not needed.
   */
  public static String reason(List<Rule> rules, String type, @Nullable String entityId) {
    List<String> reasons = new ArrayList<>();
    for (Rule rule : rules) {
      if (rule.cancelOn().matches(type)) {
        reasons.add("The rule \"%s\" has the event's type in cancel_on.".formatted(rule.name()));
      } else if (rule.match().matches(type) && entityId == null && needsEntity(rule)) {
        reasons.add(
            "The event has no entity_id, which the default key of the rule \"%s\" needs; key: \"\" makes one group of all."
                .formatted(rule.name()));
        // This rule may have taken the event, and then no later one was asked.
        break;
      } else if (rule.match().matches(type)) {
        conditions(rule)
            .ifPresent(
                failed ->
                    reasons.add(
                        "The rule \"%s\" matches the event's type, but %s."
                            .formatted(rule.name(), failed)));
      }
    }
    return reasons.isEmpty() ? "No rule's match fits the event's type." : String.join(" ", reasons);
  }

  private static Optional<String> conditions(Rule rule) {
    List<String> conditions = new ArrayList<>();
    if (rule.when() != null) {
      conditions.add("its when did not hold");
    }
    if (rule.cancelWhen() != null) {
      conditions.add("its cancel_when held");
    }
    return conditions.stream().reduce((first, second) -> first + " or " + second);
  }

  private static boolean needsEntity(Rule rule) {
    return rule.policy().key() == null;
  }
}
