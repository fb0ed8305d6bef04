package dev.lull.engine.metrics;

import dev.lull.rules.coalesce.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** What the rules did in one transaction. The meters get these counts only if it commits. */
public final class RuleCounts {

  final Map<RuleName, OfRule> rules = new HashMap<>();
  final List<Duration> promotionLags = new ArrayList<>();
  final Map<WatchEvents, Integer> notices = new HashMap<>();

  /** A rule of a source. Its name is empty for events that no rule took. */
  public record RuleName(String source, String rule) {}

  record WatchEvents(String source, String watch, String cause) {}

  static final class OfRule {
    final Map<Outcome, Integer> outcomes = new EnumMap<>(Outcome.class);
    final List<Duration> holds = new ArrayList<>();
    int released;
    long closedIn;
    long closedOut;
  }

  public void received(String source, String rule, Outcome outcome) {
    of(source, rule).outcomes.merge(outcome, 1, Integer::sum);
    if (outcome != Outcome.HELD && outcome != Outcome.DUPLICATE && outcome != Outcome.REJECTED) {
      closed(source, rule, 1, outcome == Outcome.PASSED ? 1 : 0);
    }
  }

  /** Counts events that wait no longer, and how many events were released for them. */
  public void closed(String source, String rule, long in, long out) {
    OfRule ofRule = of(source, rule);
    ofRule.closedIn += in;
    ofRule.closedOut += out;
  }

  /**
   * Counts a release. {@code held} is how long the event waited, if a closing window released it.
   */
  public void released(String source, String rule, @Nullable Duration held) {
    OfRule ofRule = of(source, rule);
    ofRule.released++;
    if (held != null) {
      ofRule.holds.add(held.isNegative() ? Duration.ZERO : held);
    }
  }

  /** Counts an event that a watch released. */
  public void noticed(String source, String watch, String cause) {
    notices.merge(new WatchEvents(source, watch, cause), 1, Integer::sum);
    released(source, "", null);
  }

  public void promoted(Duration lag) {
    promotionLags.add(lag);
  }

  /** How many events went into and came out of one rule. */
  public record Totals(long received, long released, long rejected, long closedIn, long closedOut) {
    public Totals plus(Totals other) {
      return new Totals(
          received + other.received,
          released + other.released,
          rejected + other.rejected,
          closedIn + other.closedIn,
          closedOut + other.closedOut);
    }
  }

  public void forEach(BiConsumer<RuleName, Totals> visitor) {
    rules.forEach(
        (name, ofRule) ->
            visitor.accept(
                name,
                new Totals(
                    ofRule.outcomes.values().stream().mapToLong(count -> count).sum(),
                    ofRule.released,
                    ofRule.outcomes.getOrDefault(Outcome.REJECTED, 0),
                    ofRule.closedIn,
                    ofRule.closedOut)));
  }

  private OfRule of(String source, String rule) {
    return rules.computeIfAbsent(new RuleName(source, rule), name -> new OfRule());
  }
}
