package dev.lull.rules.coalesce;

import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.rules.watch.Signal;
import dev.lull.rules.watch.Watch;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A source's rules and watches, with the other settings of the source that they depend on.
 *
 * @param editedAt when the rules were last edited; null once no window from before can be open
 */
public record SourceRules(
    String name,
    Duration dedupeWindow,
    List<Rule> rules,
    List<Watch> watches,
    @Nullable Instant editedAt) {

  public SourceRules(String name, Duration dedupeWindow, List<Rule> rules) {
    this(name, dedupeWindow, rules, List.of());
  }

  public SourceRules(String name, Duration dedupeWindow, List<Rule> rules, List<Watch> watches) {
    this(name, dedupeWindow, rules, watches, null);
  }

  public SourceRules edited(@Nullable Instant at) {
    return new SourceRules(name, dedupeWindow, rules, watches, at);
  }

  /**
   * What an event means to the watches, which get it before the rules do, unless it is a duplicate.
   * {@code notes} gets hints for the sender.
   */
  public List<Signal> signals(Incoming incoming, Consumer<String> notes) {
    if (watches.isEmpty() || incoming.dropped() || incoming.rejection() != null) {
      return List.of();
    }
    List<Signal> signals = new ArrayList<>(watches.size());
    for (Watch watch : watches) {
      watch.signal(incoming.event(), notes).ifPresent(signals::add);
    }
    return signals;
  }

  /**
   * Whether an event ends its entity, as a deletion does. Where no rule sets {@code flush_on}, its
   * default decides, also for a source without rules.
   */
  public boolean endsEntity(Event event) {
    return anyRule(rule -> rule.endsEntity(event))
        || (Deletions.TYPES.matches(event.type()) && rules.stream().noneMatch(Rule::setsFlushOn));
  }

  /** Whether {@link Windows} will ask for the windows that hold this event's entity. */
  public boolean mayCloseOthers(Event event) {
    return event.entityId() != null
        && (editedAt != null
            || anyRule(rule -> rule.endsEntity(event) || rule.cancelsWholeEntity(event)));
  }

  /** The keys beside its own whose state {@link Windows} will ask for, window or no window. */
  public List<AffectedKey> keysAffectedBy(Route route) {
    List<AffectedKey> ended = keysEndedBy(route.event());
    return ended.isEmpty()
        ? route.cancels()
        : Stream.concat(route.cancels().stream(), ended.stream()).toList();
  }

  /** The keys whose remembered value or time this event resets, because it ends their entity. */
  List<AffectedKey> keysEndedBy(Event event) {
    if (event.entityId() == null || !anyRule(rule -> rule.endsEntity(event))) {
      return List.of();
    }
    return rules.stream()
        .filter(rule -> rule.policy().remembersEvents() && rule.endsEntity(event))
        .flatMap(rule -> rule.keyOfEntity(event).stream())
        .toList();
  }

  Optional<Rule> named(String ruleName) {
    return rules.stream().filter(rule -> rule.name().equals(ruleName)).findFirst();
  }

  /** A loop and not a stream, since it runs for every event. */
  private boolean anyRule(Predicate<Rule> test) {
    for (Rule rule : rules) {
      if (test.test(rule)) {
        return true;
      }
    }
    return false;
  }
}
