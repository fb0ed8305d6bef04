package dev.lull.engine.history;

import dev.lull.rules.coalesce.Arrival;
import dev.lull.rules.coalesce.Edge;
import dev.lull.rules.coalesce.Outcome;
import dev.lull.rules.coalesce.Route;
import dev.lull.rules.coalesce.Window;
import dev.lull.rules.coalesce.WindowKey;
import dev.lull.rules.watch.WatchKey;
import dev.lull.support.database.Columns;
import dev.lull.support.database.StatementBatch;
import dev.lull.support.text.Text;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The rows of {@code fates} that one transaction adds. They record outcomes that leave no row in
 * any other table. Equal outcomes of one entity share a row.
 */
public final class Fates {

  private final Map<Fate, Long> counts = new LinkedHashMap<>();

  private record Fate(
      String fate,
      String source,
      @Nullable String rule,
      @Nullable String entityId,
      @Nullable UUID window,
      @Nullable Instant openedAt) {}

  /**
   * Records an event's outcome, unless its entity's history will show its window or release anyway.
   */
  public void arrived(String source, Route route, Outcome outcome, @Nullable UUID window) {
    String entityId = route.event().entityId();
    boolean needsRow =
        outcome == Outcome.REPEAT
            || outcome == Outcome.LATE
            || outcome == Outcome.DROPPED
            || (outcome == Outcome.HELD
                && route instanceof Arrival arrival
                && !arrival.rule().policy().groupsByEntity());
    if (needsRow && entityId != null) {
      String rule = route instanceof Arrival ? route.ruleName() : null;
      counts.merge(
          new Fate(Text.word(outcome), source, rule, entityId, window, null), 1L, Long::sum);
    }
  }

  /** Records that a window closed and released nothing. */
  public void windowEnded(WindowKey key, UUID id, @Nullable String entityId, Edge edge) {
    Window window = edge.window();
    String fate = edge.cancelled() ? "cancelled" : edge.reverted() ? "reverted" : "folded";
    counts.put(
        new Fate(fate, key.source(), key.rule(), entityId, id, window.firstSeenAt()),
        window.count());
  }

  /** Records that a cancel has ended a key's watch. The key takes the place of an entity. */
  public void watchEnded(WatchKey key, boolean byHand) {
    String fate = byHand ? "unwatched_by_hand" : "unwatched";
    counts.put(new Fate(fate, key.source(), key.watch(), key.key(), null, null), 0L);
  }

  /** Records that an event of this entity came again. */
  public void duplicate(String source, String entityId) {
    counts.merge(
        new Fate("duplicate", source, null, resendsKey(entityId), null, null), 1L, Long::sum);
  }

  /**
   * Duplicates are filed under a hash, so that a resend cannot bring an erased entity's id back.
   */
  public static String resendsKey(String entityId) {
    return Text.fingerprint("resends", entityId).toString();
  }

  public void save(StatementBatch writes, Instant now) {
    if (!counts.isEmpty()) {
      writes.update(
          """
              INSERT INTO fates (at, count, fate, source, rule, entity_id, window_id, opened_at)
              SELECT ?, unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?)
              """,
          now,
          Columns.of(counts.keySet())
              .number(counts::get)
              .text(Fate::fate)
              .text(Fate::source)
              .text(Fate::rule)
              .text(Fate::entityId)
              .uuid(Fate::window)
              .instant(Fate::openedAt));
    }
  }
}
