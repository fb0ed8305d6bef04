package dev.lull.rules.coalesce;

import static dev.lull.rules.coalesce.RuleKeys.AGGREGATION;
import static dev.lull.rules.coalesce.RuleKeys.CANCEL_ON;
import static dev.lull.rules.coalesce.RuleKeys.FORGET_AFTER;
import static dev.lull.rules.coalesce.RuleKeys.INITIAL;
import static dev.lull.rules.coalesce.RuleKeys.LIMIT;
import static dev.lull.rules.coalesce.RuleKeys.MAX_WAIT;
import static dev.lull.rules.coalesce.RuleKeys.NOT_DURING;
import static dev.lull.rules.coalesce.RuleKeys.SCHEDULE;
import static dev.lull.rules.coalesce.RuleKeys.SUMMARIZE;
import static dev.lull.rules.coalesce.RuleKeys.TIMEZONE;
import static dev.lull.rules.coalesce.RuleKeys.UNIQUE_BY;
import static dev.lull.rules.coalesce.RuleKeys.VALUE;
import static dev.lull.rules.coalesce.RuleKeys.WINDOW;

import dev.lull.support.config.Key;
import dev.lull.support.config.Section;
import java.time.Duration;

/** Refuses the settings of a rule that contradict each other, or that could have no effect. */
final class RuleChecks {

  private RuleChecks() {}

  static void check(Section section, Rule rule) {
    checkTiming(section, rule.policy());
    checkValue(section, rule.policy());
    checkOutput(section, rule.policy());
    refuse(
        section,
        CANCEL_ON,
        rule.match().includedGlobs().stream().allMatch(rule.cancelOn()::covers),
        "covers every type in match, so the rule would never hold an event; for some of them, use cancel_when");
  }

  private static void checkTiming(Section section, Policy policy) {
    boolean batch = policy.strategy() == Policy.Strategy.BATCH;
    boolean scheduled = policy.schedule() != null;
    Duration maxWait = policy.maxWait();
    refuse(
        section,
        SCHEDULE,
        scheduled && !batch,
        "needs strategy: batch; a debounce closes when events stop");
    refuse(
        section,
        WINDOW,
        scheduled && section.has(WINDOW),
        "cannot go with a schedule; keep one of them");
    refuse(
        section,
        TIMEZONE,
        !scheduled && policy.notDuring() == null && section.has(TIMEZONE),
        "needs a schedule or not_during");
    refuse(
        section,
        WINDOW,
        policy.windowFromEvent() != null
            && !batch
            && policy.value() == null
            && !section.has(MAX_WAIT),
        "comes from the event, so the rule needs a max_wait, or a key that never rests would wait for ever");
    refuse(
        section,
        VALUE,
        batch && policy.value() != null,
        "needs strategy: debounce; a batch closes on time, whether or not anything changed");
    refuse(
        section,
        MAX_WAIT,
        batch && maxWait != null,
        "needs strategy: debounce; a batch always closes one window after it opened");
    refuse(
        section,
        MAX_WAIT,
        maxWait != null && maxWait.compareTo(policy.window()) < 0,
        "must be at least the window, or no window could ever go quiet");
  }

  private static void checkValue(Section section, Policy policy) {
    refuse(
        section,
        VALUE,
        policy.value() != null && policy.key() == null,
        "needs a key that says whose value it is, such as key: entity_id");
    refuse(
        section,
        INITIAL,
        policy.initial() != null && policy.value() == null,
        "needs a value to be compared with, such as value: data.status");
    refuse(
        section,
        FORGET_AFTER,
        policy.forgetAfter() != null && !policy.remembersEvents(),
        "has nothing to forget: only rules with a value or time: event remember keys");
  }

  private static void checkOutput(Section section, Policy policy) {
    refuse(
        section,
        UNIQUE_BY,
        policy.uniqueBy() != null && policy.aggregation() != Policy.Aggregation.COLLECT,
        "needs aggregation: collect");
    refuse(
        section,
        AGGREGATION,
        policy.keepsParts() && policy.emit() == Policy.Emit.FIRST,
        "cannot go with emit: first, which releases before there is anything to combine; use emit: last, both or first_and_rest");
    refuse(
        section,
        SUMMARIZE,
        policy.summarize() != null && policy.emit() == Policy.Emit.FIRST,
        "cannot go with emit: first, which releases before there is anything to sum up; use emit: last, both or first_and_rest");
    refuse(
        section,
        policy.limit() != null ? LIMIT : NOT_DURING,
        policy.mayWait() && policy.emit() != Policy.Emit.LAST,
        "needs emit: last, since an event that is released as its window opens cannot wait");
  }

  private static void refuse(Section section, Key<?> key, boolean wrong, String why) {
    if (wrong) {
      throw section.error(key, why);
    }
  }
}
