package dev.lull.rules.coalesce;

import static java.util.Map.entry;

import dev.lull.support.config.Setting;
import java.util.List;
import java.util.Map;

/** Answers a setting that other tools have, or that a user might guess, with how Lull does it. */
final class RuleHints {

  private static final String THRESHOLD =
      "to act once enough events have come, add to the source's watch list: {strategy: threshold, count: 5, window: 1m, ...}";
  private static final String SILENCE =
      "to notice that an event did not come, add to the source's watch list: {strategy: silence, window: 1h, ...}";
  private static final String TIMEOUT =
      "to notice that nothing followed an event, add to the source's watch list: {strategy: timeout, window: 10m, cancel_on: ...}";
  private static final String THROTTLE =
      "a throttle is strategy: batch with emit: first, or first_and_rest; limit: {count: 3, per: 1h} caps releases";
  private static final String SUMMARIZE =
      "for figures over a window, write summarize: {total: {sum: data.amount}}";

  /** Each hint, with the keys and the "key:value" pairs that it answers. */
  private static final List<Map.Entry<String, String>> HINTS =
      List.of(
          entry(
              THRESHOLD,
              "min_count min_events count threshold at_least strategy:threshold strategy:count"),
          entry(
              SILENCE,
              "expect heartbeat absent strategy:silence strategy:heartbeat strategy:absence strategy:deadman strategy:watchdog"),
          entry(TIMEOUT, "timeout escalate escalate_after strategy:timeout strategy:escalate"),
          entry(
              "only a watch releases an event of its own; move this entry to the source's watch list",
              "release_as resolve_as repeat"),
          entry(
              THROTTLE,
              "throttle rate rate_limit max_rate per cooldown strategy:throttle strategy:rate_limit strategy:limit"),
          entry(
              SUMMARIZE,
              "sum summary summarise aggregate reduce aggregation:sum aggregation:count aggregation:min aggregation:max aggregation:mean aggregation:avg aggregation:average"),
          entry(
              "for quiet hours, write not_during: [\"22:00-07:00\", \"sat,sun\"] and a timezone",
              "quiet_hours mute mute_time_intervals active_hours only_during during"),
          entry("a digest is strategy: batch with aggregation: collect", "strategy:digest"),
          entry(
              "emit says when a window releases: last, first, both or first_and_rest",
              "leading trailing"),
          entry("key says what groups the events, as in key: data.user", "group_by"));

  private RuleHints() {}

  static void check(Setting rule) {
    rule.entries()
        .forEach(
            (key, value) -> {
              for (Map.Entry<String, String> hint : HINTS) {
                for (String guess : hint.getValue().split(" ", -1)) {
                  if (guess.equals(key)) {
                    throw value.error("unknown key; " + hint.getKey());
                  }
                  if (guess.startsWith(key + ":") && value.is(guess.substring(key.length() + 1))) {
                    throw value.error("a rule has no such " + key + "; " + hint.getKey());
                  }
                }
              }
            });
  }
}
