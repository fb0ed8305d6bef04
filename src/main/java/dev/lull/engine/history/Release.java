package dev.lull.engine.history;

import dev.lull.rules.coalesce.Policy;
import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.Event;
import dev.lull.support.text.Text;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An event on its way into the log.
 *
 * @param laneKey the entity or key whose events are delivered in order with it, if any
 * @param origin null if no rule held it
 */
public record Release(
    String source,
    @Nullable String laneKey,
    Event event,
    boolean endsEntity,
    @Nullable Origin origin) {

  /**
   * The window that it came from, or the watch.
   *
   * @param dueAt when a stage would have released it with no lag; null for any other source
   */
  public record Origin(
      String rule,
      String closedBy,
      @Nullable UUID window,
      long count,
      @Nullable Instant openedAt,
      @Nullable Policy policy,
      @Nullable Instant dueAt) {

    /** A watch consumes nothing, so its event stands for no others. */
    public static Origin ofWatch(String watch, String cause, @Nullable Instant dueAt) {
      return new Origin(watch, cause, null, 0, null, null, dueAt);
    }
  }

  boolean isMerged() {
    return origin != null
        && origin.policy != null
        && origin.policy.aggregation() == Policy.Aggregation.MERGE;
  }

  /** Whether it lists its window's events, or has figures over them. */
  boolean isCollected() {
    return origin != null
        && origin.policy != null
        && (origin.policy.aggregation() == Policy.Aggregation.COLLECT
            || origin.policy.summarize() != null);
  }

  /** The event as it is delivered, given the id and the time that it got in the log. */
  Envelope envelope(long id, int sourceId, Instant createdAt, @Nullable Long lane) {
    return new Envelope(
        id,
        sourceId,
        source,
        createdAt,
        event,
        origin == null ? null : origin.rule,
        origin == null ? null : origin.closedBy,
        lane,
        endsEntity,
        isMerged() || isCollected());
  }

  @Nullable Long lane() {
    return laneKey == null ? null : Text.fingerprint(source, laneKey).getMostSignificantBits();
  }
}
