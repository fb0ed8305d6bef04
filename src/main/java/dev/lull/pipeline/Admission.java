package dev.lull.pipeline;

import dev.lull.coalesce.Arrival;
import dev.lull.coalesce.Outcome;
import dev.lull.coalesce.Route;
import dev.lull.database.Columns;
import dev.lull.database.Trip;
import dev.lull.event.Incoming;
import dev.lull.history.EventColumns;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Takes a batch of requests into a turn: drops duplicates, keeps rejections, folds the rest. */
final class Admission {

  private final Turn turn;
  private final Catalog catalog;
  private final WindowChanges fold;
  private final ArrivalTimes times;
  private final List<Rejected> rejected = new ArrayList<>();
  private final Set<UUID> freshIds = new HashSet<>();

  private record Rejected(String source, Route.Reject reject) {}

  Admission(Turn turn, Catalog catalog, WindowChanges fold, ArrivalTimes times) {
    this.turn = turn;
    this.catalog = catalog;
    this.fold = fold;
    this.times = times;
  }

  List<Receipt> admit(List<Submission> batch) {
    claimIds(batch);
    List<Arrival> arrivals = new ArrayList<>();
    for (Submission submission : batch) {
      for (int i = 0; i < submission.routes.size(); i++) {
        if (submission.routes.get(i) instanceof Arrival arrival
            && isFresh(submission.events.get(i))) {
          arrivals.add(arrival);
        }
      }
    }
    fold.load(arrivals);
    List<Receipt> receipts = new ArrayList<>(batch.size());
    batch.forEach(submission -> receipts.add(admit(submission)));
    if (!rejected.isEmpty()) {
      keepRejected();
    }
    Trip trip = new Trip();
    batch.forEach(submission -> submission.checkpoint.addTo(trip));
    if (!trip.isEmpty()) {
      turn.sql().send(trip);
    }
    return receipts;
  }

  private Receipt admit(Submission submission) {
    times.reach(submission.receivedAt);
    int duplicates = 0;
    List<Receipt.Rejection> rejections = new ArrayList<>(0);
    for (int i = 0; i < submission.routes.size(); i++) {
      Incoming incoming = submission.events.get(i);
      Route route = submission.routes.get(i).at(times.now());
      Outcome outcome;
      if (!isFresh(incoming)) {
        duplicates++;
        outcome = Outcome.DUPLICATE;
      } else if (route instanceof Route.Reject reject) {
        rejections.add(new Receipt.Rejection(i, reject.reason()));
        rejected.add(new Rejected(submission.source, reject));
        outcome = Outcome.REJECTED;
      } else {
        freshIds.remove(incoming.dedupeId());
        outcome = accept(submission.source, route);
      }
      fold.counts().received(submission.source, route.ruleName(), outcome);
    }
    return new Receipt(
        submission.routes.size() - duplicates - rejections.size(),
        duplicates,
        rejections,
        submission.notes);
  }

  private Outcome accept(String source, Route route) {
    if (route instanceof Route.Drop) {
      return Outcome.DROPPED;
    }
    if (!(route instanceof Arrival arrival)) {
      fold.pass(source, route.event());
      return Outcome.PASSED;
    }
    Outcome outcome = fold.accept(arrival, times.nowFor(arrival.keyId()));
    times.tick();
    return outcome;
  }

  private boolean isFresh(Incoming incoming) {
    return incoming.dedupeId() == null || freshIds.contains(incoming.dedupeId());
  }

  /** Records the batch's ids, and learns which of them are new or had run out. */
  private void claimIds(List<Submission> batch) {
    Map<UUID, Long> sourceIds = new HashMap<>();
    for (Submission submission : batch) {
      for (Incoming incoming : submission.events) {
        if (incoming.dedupeId() != null) {
          sourceIds.put(
              incoming.dedupeId(), (long) catalog.sourceId(turn.sql(), submission.source));
        }
      }
    }
    if (!sourceIds.isEmpty()) {
      turn.sql()
          .forEach(
              """
              INSERT INTO seen_ids AS seen (seen_at, id, source_id) SELECT ?, * FROM unnest(?, ?)
              ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at
              WHERE seen.seen_at <= excluded.seen_at - (SELECT dedupe_window FROM sources WHERE id = seen.source_id)
              RETURNING id
              """,
              row -> freshIds.add(row.uuid("id")),
              turn.now(),
              Columns.of(sourceIds.entrySet()).uuid(Map.Entry::getKey).number(Map.Entry::getValue));
    }
  }

  private void keepRejected() {
    // Ids that are still fresh belong to rejected events alone, and stay free for corrected ones.
    turn.sql().update("DELETE FROM seen_ids WHERE id = ANY (?)", Columns.ofUuids(freshIds));
    turn.sql()
        .update(
            """
            INSERT INTO rejected_events (
              created_at, size, source, rule, reason, event_type, entity_id, event_id, occurred_at, data, meta)
            SELECT ?, * FROM unnest(?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
            """,
            turn.now(),
            EventColumns.add(
                Columns.of(rejected)
                    .number(row -> (long) row.reject.event().size())
                    .text(Rejected::source)
                    .text(row -> row.reject.ruleName())
                    .text(row -> row.reject.reason()),
                row -> row.reject.event()));
  }
}
