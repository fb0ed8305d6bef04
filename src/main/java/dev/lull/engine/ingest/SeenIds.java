package dev.lull.engine.ingest;

import dev.lull.engine.window.Guess;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The event ids of one turn: which are duplicates, and what became of the events of the others. */
final class SeenIds {

  private final WriteTransaction turn;
  private final Map<UUID, Instant> stored = new HashMap<>();
  private final Map<UUID, Seen> accepted = new LinkedHashMap<>();
  private final Map<UUID, Long> resent = new HashMap<>();

  private record Seen(UUID id, String source, Route route, Outcome outcome, @Nullable UUID window) {

    /** A preset may scope its ids, and a question names the id alone. */
    @Nullable UUID plainId() {
      UUID plain = Text.fingerprint(source, "", route.event().id());
      return plain.equals(id) ? null : plain;
    }
  }

  SeenIds(WriteTransaction turn) {
    this.turn = turn;
  }

  /**
   * Unless it can take the ids to be new, it adds a read. Run the result once that has been sent.
   */
  Runnable load(StatementBatch reads, List<UUID> ids, Guess allNew) {
    if (ids.isEmpty() || (allNew.isGood() && turn.mayGuess())) {
      return () -> {};
    }
    reads.forEach(
        "SELECT id, seen_at FROM seen_ids WHERE id = ANY (?)",
        row -> stored.put(row.uuid("id"), row.instant("seen_at")),
        Columns.ofUuids(ids));
    return () -> allNew.wouldHaveBeen(stored.isEmpty());
  }

  /** Counts it as resent, if it is. */
  boolean isDuplicate(UUID id, Duration dedupeWindow) {
    Instant seenAt = stored.get(id);
    boolean duplicate =
        accepted.containsKey(id)
            || (seenAt != null && turn.now().isBefore(seenAt.plus(dedupeWindow)));
    if (duplicate) {
      resent.merge(id, 1L, Long::sum);
    }
    return duplicate;
  }

  void accept(UUID id, String source, Route route, Outcome outcome, @Nullable UUID window) {
    accepted.put(id, new Seen(id, source, route, outcome, window));
  }

  /** An id that was wrongly taken to be new breaks the primary key, which is a conflict. */
  void save() {
    List<UUID> expired = stored.keySet().stream().filter(accepted::containsKey).toList();
    if (!expired.isEmpty()) {
      turn.rowWrites()
          .update(
              "DELETE FROM seen_ids s USING unnest(?, ?) AS u (id, seen_at) WHERE s.id = ANY (ARRAY[u.id]) AND s.seen_at = u.seen_at",
              Columns.of(expired).uuid(id -> id).instant(stored::get));
    }
    if (!accepted.isEmpty()) {
      turn.rowWrites()
          .update(
              """
              INSERT INTO seen_ids (seen_at, id, plain_id, source_id, outcome, rule, window_id)
              SELECT ?, unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?)
              """,
              turn.now(),
              Columns.of(accepted.values())
                  .uuid(Seen::id)
                  .uuid(Seen::plainId)
                  .number(seen -> (long) turn.catalog().sourceId(seen.source))
                  .text(seen -> Text.word(seen.outcome))
                  .text(
                      seen ->
                          seen.route instanceof Arrival && seen.window == null
                              ? seen.route.ruleName()
                              : null)
                  .uuid(Seen::window));
    }
    if (!resent.isEmpty()) {
      turn.rowWrites()
          .update(
              """
              UPDATE seen_ids s SET resent = least(s.resent + u.times, 2e9)
              FROM unnest(?, ?) AS u (id, times) WHERE s.id = ANY (ARRAY[u.id])
              """,
              Columns.of(resent.entrySet()).uuid(Map.Entry::getKey).number(Map.Entry::getValue));
    }
  }
}
