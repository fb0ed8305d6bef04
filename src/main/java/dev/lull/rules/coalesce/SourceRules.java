package dev.lull.rules.coalesce;

import dev.lull.rules.event.Event;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the rules need to know of a source.
 *
 * @param editedAt when the rules were last edited, for as long as windows from before may be open
 */
public record SourceRules(
    String name, Duration dedupeWindow, List<Rule> rules, @Nullable Instant editedAt) {

  public SourceRules(String name, Duration dedupeWindow, List<Rule> rules) {
    this(name, dedupeWindow, rules, null);
  }

  public SourceRules edited(@Nullable Instant at) {
    return new SourceRules(name, dedupeWindow, rules, at);
  }

  /** Whether routing an event takes so little that an I/O thread may do it. */
  public boolean isCheap() {
    return rules.stream().allMatch(Rule::isCheap);
  }

  /** Whether {@link Windows} will ask for the windows that hold this event's entity. */
  public boolean mayCloseOthers(Event event) {
    if (event.entityId() == null) {
      return false;
    }
    for (Rule rule : rules) {
      if (rule.flushOn().matches(event.type())) {
        return true;
      }
    }
    return editedAt != null;
  }

  boolean has(String ruleName, Policy policy) {
    return rules.stream()
        .anyMatch(rule -> rule.name().equals(ruleName) && rule.policy().equals(policy));
  }

  boolean endsWindowsOf(String ruleName, Event event) {
    return rules.stream()
        .anyMatch(rule -> rule.name().equals(ruleName) && rule.flushOn().matches(event.type()));
  }
}
