package dev.lull.engine.ingest;

import static java.util.Objects.requireNonNull;

import dev.lull.engine.history.EventColumns;
import dev.lull.engine.window.Entity;
import dev.lull.engine.window.Guess;
import dev.lull.engine.window.WindowChanges;
import dev.lull.engine.window.WriteTransaction;
import dev.lull.rules.coalesce.Arrival;
import dev.lull.rules.coalesce.Outcome;
import dev.lull.rules.coalesce.Route;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.rules.coalesce.WindowKey;
import dev.lull.rules.coalesce.Windows;
import dev.lull.rules.event.Incoming;
import dev.lull.support.database.Columns;
import dev.lull.support.database.StatementBatch;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Takes a batch of requests into a turn: drops duplicates, keeps rejections, folds the rest. */
final class Admission {

  private final WriteTransaction turn;
  private final WindowChanges changes;
  private final Windows windows;
  private final SeenIds ids;
  private final List<Submission> batch;
  private final List<Rejected> rejected = new ArrayList<>();
  private final ArrivalClock clock;

  private record Rejected(String source, Route.Reject reject) {}

  /** One request of the batch would keep the others waiting. Nothing has been written. */
  static final class ClosesLargeWindow extends RuntimeException {
    private final transient Submission submission;

    ClosesLargeWindow(Submission submission) {
      super(null, null, false, false);
      this.submission = submission;
    }

    Submission submission() {
      return submission;
    }
  }

  Admission(
      WriteTransaction turn, WindowChanges changes, List<Submission> batch, ArrivalClock clock) {
    this.turn = turn;
    this.changes = changes;
    this.windows = new Windows(changes);
    this.ids = new SeenIds(turn);
    this.batch = batch;
    this.clock = clock;
  }

  /** Returns a receipt for each request. */
  List<Receipt> run(Guess idsAreNew) {
    clock.startTurn(turn.now());
    load(idsAreNew);
    List<Receipt> receipts = new ArrayList<>(batch.size());
    for (Submission submission : batch) {
      receipts.add(admit(submission));
      if (changes.releases().hasLargeWindow() && !submission.mayCloseLargeWindow) {
        throw new ClosesLargeWindow(submission);
      }
      if (submission.checkpoint != Checkpoint.NONE) {
        submission.checkpoint.addTo(turn.writes());
      }
    }
    ids.save();
    keepRejected();
    return receipts;
  }

  /** Reads whatever of the batch's keys and ids cannot be guessed. */
  private void load(Guess idsAreNew) {
    StatementBatch reads = new StatementBatch();
    List<Arrival> arrivals = new ArrayList<>();
    List<UUID> dedupeIds = new ArrayList<>();
    List<WindowKey> ended = new ArrayList<>();
    Set<Entity> entities = new HashSet<>();
    boolean rejects = false;
    for (Submission submission : batch) {
      for (int i = 0; i < submission.events.size(); i++) {
        Incoming incoming = submission.events.get(i);
        if (submission.routes.get(i) instanceof Arrival arrival) {
          arrivals.add(arrival);
        }
        if (incoming.dedupeId() != null) {
          dedupeIds.add(incoming.dedupeId());
          rejects |= submission.routes.get(i).at(clock.now()) instanceof Route.Reject;
        }
        if (submission.rules.mayCloseOthers(incoming.event())) {
          entities.add(
              new Entity(submission.source(), requireNonNull(incoming.event().entityId())));
          ended.addAll(submission.rules.keysEndedBy(incoming.event()));
        }
      }
    }
    Runnable keysRead = changes.load(reads, arrivals, ended, entities);
    // The id of a rejected event is not written, so a wrong guess about it would go unnoticed.
    Runnable idsRead = ids.load(reads, dedupeIds, rejects ? new Guess() : idsAreNew);
    turn.read(reads);
    keysRead.run();
    idsRead.run();
  }

  private Receipt admit(Submission submission) {
    int duplicates = 0;
    List<Receipt.Rejection> rejections = new ArrayList<>(0);
    for (int i = 0; i < submission.routes.size(); i++) {
      UUID id = submission.events.get(i).dedupeId();
      Route route = submission.routes.get(i).at(clock.now());
      Outcome outcome;
      if (id != null && ids.isDuplicate(id, submission.rules.dedupeWindow())) {
        duplicates++;
        outcome = Outcome.DUPLICATE;
      } else if (route instanceof Route.Reject reject) {
        // Its id stays free for a corrected event.
        rejections.add(new Receipt.Rejection(i, reject.reason()));
        rejected.add(new Rejected(submission.source(), reject));
        outcome = Outcome.REJECTED;
      } else {
        outcome = accept(submission.rules, route, id);
      }
      changes.releases().counts().received(submission.source(), route.ruleName(), outcome);
    }
    return new Receipt(
        submission.routes.size() - duplicates - rejections.size(),
        duplicates,
        rejections,
        submission.notes);
  }

  private Outcome accept(SourceRules rules, Route route, @Nullable UUID id) {
    Outcome outcome = windows.accept(rules, route, clock.now());
    UUID window = outcome == Outcome.HELD ? changes.lastJoined() : null;
    if (outcome == Outcome.PASSED) {
      changes.releases().pass(rules, route.event());
    } else {
      clock.tick();
    }
    changes.releases().fates().arrived(rules.name(), route, outcome, window);
    if (id != null) {
      ids.accept(id, rules.name(), route, outcome, window);
    }
    return outcome;
  }

  private void keepRejected() {
    if (rejected.isEmpty()) {
      return;
    }
    turn.writes()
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
