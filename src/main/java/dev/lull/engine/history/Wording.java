package dev.lull.engine.history;

import static java.util.Objects.requireNonNullElse;

import dev.lull.rules.watch.WatchState;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** What history says, in plain words. */
final class Wording {

  static final String BEFORE_HISTORY =
      "Accepted by a version of Lull that kept no history, so what became of it is not known.";
  static final String RECORD_GONE =
      "Accepted, but the record of what became of it has been erased or has passed retention.";

  private Wording() {}

  static String released(@Nullable String rule, @Nullable String closedBy, long count) {
    if (rule == null) {
      return "Released at once, since no rule held it.";
    }
    if (count == 0) {
      return "Released by the watch \"%s\" %s."
          .formatted(rule, noticed(requireNonNullElse(closedBy, "")));
    }
    return "Released by the rule \"%s\"%s %s."
        .formatted(
            rule,
            count > 1 ? " for " + events(count) + "," : "",
            because(requireNonNullElse(closedBy, "")));
  }

  static String releasedBeforeHistory() {
    return "Released by a version of Lull that kept no history, so its rule and the events behind it are not known.";
  }

  static String waiting(String rule, long count, Instant flushAt, @Nullable String waitingFor) {
    String when =
        waitingFor == null
            ? "is now due to close at"
            : "is held back by its " + waitingFor + " until";
    return "Waiting in a window of the rule \"%s\", which has taken %s and %s %s."
        .formatted(rule, events(count), when, flushAt.truncatedTo(ChronoUnit.SECONDS));
  }

  static String watching(String watch, WatchState state) {
    Instant due = state.timer().firesAt();
    Instant at = due == null ? null : due.truncatedTo(ChronoUnit.SECONDS);
    if (state.isFired()) {
      return "The watch \"%s\" has fired, and the key is not resolved yet.%s"
          .formatted(watch, at == null ? "" : " It fires again at " + at + ".");
    }
    return "The watch \"%s\" has seen %s, and %s."
        .formatted(
            watch,
            events(state.count()),
            at == null ? "is below its count" : "is due to fire at " + at);
  }

  static String quarantined(String rule, long count, String reason) {
    return "Kept whole in a window of the rule \"%s\" with %s, which could not be closed: %s. Retry or discard it."
        .formatted(rule, events(count), reason);
  }

  static String rejected(String reason) {
    return "Rejected, and kept among the rejected events: " + reason;
  }

  static String folded(HistoryItem window) {
    return "Folded into event %d. %s".formatted(window.event(), window.detail());
  }

  /** Describes a fate that released no event. */
  static String noted(String fate, @Nullable String rule, long count) {
    String events = events(count);
    return switch (fate) {
      case "repeat" ->
          "The rule \"%s\" dropped %s that repeated the value it knew.".formatted(rule, events);
      case "late" ->
          "The rule \"%s\" dropped %s older than what it had seen.".formatted(rule, events);
      case "duplicate" -> "The sender sent %s again, which changed nothing.".formatted(events);
      case "dropped" -> "The source's drop_when dropped %s.".formatted(events);
      case "reverted" ->
          "A window of the rule \"%s\" with %s released nothing, since the value ended as it began."
              .formatted(rule, events);
      case "cancelled" ->
          "A window of the rule \"%s\" with %s was discarded, by hand or by an event that cancels it."
              .formatted(rule, events);
      case "unwatched" -> "An event cancelled the watch \"%s\" for this key.".formatted(rule);
      case "unwatched_by_hand" ->
          "An operator cancelled the watch \"%s\" for this key.".formatted(rule);
      case "erased" ->
          "A window of the rule \"%s\" with %s was discarded, since it held an erased entity's event."
              .formatted(rule, events);
      case "erased_release" ->
          "A window of the rule \"%s\" with %s was released as one event, which has since been erased."
              .formatted(rule, events);
      default ->
          "A window of the rule \"%s\" with %s released only the one that opened it."
              .formatted(rule, events);
    };
  }

  static String times(int count) {
    return count == 1 ? "once" : count + " times";
  }

  private static String events(long count) {
    return count == 1 ? "1 event" : count + " events";
  }

  private static String noticed(String cause) {
    return switch (cause) {
      case "silence" -> "as no event came in time";
      case "timeout" -> "as no cancel came in time";
      case "threshold" -> "as its count was reached";
      case "repeat" -> "again, as the key was still not resolved";
      default -> "as the key was resolved";
    };
  }

  private static String because(String closedBy) {
    return switch (closedBy) {
      case "opened" -> "as it opened a window";
      case "quiet" -> "after the quiet period";
      case "window" -> "at the end of the window";
      case "schedule" -> "on schedule";
      case "max_wait" -> "as max_wait ran out";
      case "max_count" -> "as max_count was reached";
      case "size" -> "as the window could hold no more";
      case "flush_when" -> "as flush_when held";
      case "flush_on" -> "for an event that ends the entity";
      case "edit" -> "as the rules were changed";
      case "hand" -> "on a flush by hand";
      default -> "as its window closed";
    };
  }
}
