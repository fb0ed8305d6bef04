package dev.lull.engine.ingest;

import static dev.lull.engine.window.WritePlan.LockMode.SHARED;

import dev.lull.engine.window.Prediction;
import dev.lull.engine.window.WriteTransaction;
import dev.lull.rules.coalesce.Arrival;
import dev.lull.rules.coalesce.Outcome;
import dev.lull.rules.coalesce.Route;
import dev.lull.support.database.Columns;
import dev.lull.support.database.StatementBatch;
import dev.lull.support.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One transaction's event ids: which are duplicates, and what became of the other events. */
final class SeenIds {

  private final WriteTransaction transaction;
  private final Map<UUID, Instant> stored = new HashMap<>();

  // These are sorted, so that two nodes lock their rows in the same order.
  private final Map<UUID, Seen> accepted = new TreeMap<>();
  private final Map<UUID, Long> resent = new TreeMap<>();

  private record Seen(UUID id, String source, Route route, Outcome outcome, @Nullable UUID window) {

    /** The hash by which history finds the event, if a preset has put more into {@code id}. */
    @Nullable UUID plainId() {
      UUID plain = Text.fingerprint(source, "", route.event().id());
      return plain.equals(id) ? null : plain;
    }
  }

  SeenIds(WriteTransaction transaction) {
    this.transaction = transaction;
  }

  /**
   * Adds a query for these ids, unless they are predicted to be new. The caller sends it, and then
   * runs the result.
   */
  Runnable load(StatementBatch reads, List<UUID> ids, Prediction allNew) {
    if (ids.isEmpty() || (allNew.isTrusted() && transaction.mayPredict())) {
      return () -> {};
    }
    reads.forEach(
        "SELECT id, seen_at FROM seen_ids WHERE id = ANY (?)",
        row -> stored.put(row.uuid("id"), row.instant("seen_at")),
        Columns.ofUuids(ids));
    return () -> allNew.record(stored.isEmpty());
  }

  /** Whether the id was seen within the dedupe window. If so, it is counted as resent. */
  boolean isDuplicate(UUID id, Duration dedupeWindow) {
    Instant seenAt = stored.get(id);
    boolean duplicate =
        accepted.containsKey(id)
            || (seenAt != null && transaction.now().isBefore(seenAt.plus(dedupeWindow)));
    if (duplicate) {
      resent.merge(id, 1L, Long::sum);
    }
    return duplicate;
  }

  void accept(UUID id, String source, Route route, Outcome outcome, @Nullable UUID window) {
    accepted.put(id, new Seen(id, source, route, outcome, window));
  }

  /** An id that was wrongly predicted to be new violates the primary key, which is a conflict. */
  void addToPlan() {
    List<UUID> expired = stored.keySet().stream().filter(accepted::containsKey).toList();
    if (!expired.isEmpty()) {
      transaction
          .plan()
          .add(
              SHARED,
              "DELETE FROM seen_ids s USING unnest(?, ?) AS u (id, seen_at) WHERE s.id = ANY (ARRAY[u.id]) AND s.seen_at = u.seen_at",
              Columns.of(expired).uuid(id -> id).instant(stored::get));
    }
    if (!accepted.isEmpty()) {
      transaction
          .plan()
          .add(
              SHARED,
              """
              INSERT INTO seen_ids (seen_at, id, plain_id, source_id, outcome, rule, window_id)
              SELECT ?, unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?)
              """,
              transaction.now(),
              Columns.of(accepted.values())
                  .uuid(Seen::id)
                  .uuid(Seen::plainId)
                  .number(seen -> (long) transaction.catalog().sourceId(seen.source))
                  .text(seen -> Text.word(seen.outcome))
                  .text(
                      seen ->
                          seen.route instanceof Arrival && seen.window == null
                              ? seen.route.ruleName()
                              : null)
                  .uuid(Seen::window));
    }
    if (!resent.isEmpty()) {
      transaction
          .plan()
          .add(
              SHARED,
              """
              UPDATE seen_ids s SET resent = least(s.resent + u.times, 2e9)
              FROM unnest(?, ?) AS u (id, times) WHERE s.id = ANY (ARRAY[u.id])
              """,
              Columns.of(resent.entrySet()).uuid(Map.Entry::getKey).number(Map.Entry::getValue));
    }
  }
}
