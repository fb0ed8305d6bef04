package dev.lull.engine.ingest;

import static dev.lull.engine.window.WritePlan.LockMode.EXCLUSIVE;
import static java.util.Objects.requireNonNull;

import dev.lull.engine.history.EventColumns;
import dev.lull.engine.history.StageCopies;
import dev.lull.engine.watch.Outages;
import dev.lull.engine.window.Entity;
import dev.lull.engine.window.Prediction;
import dev.lull.engine.window.WindowChanges;
import dev.lull.engine.window.WriteTransaction;
import dev.lull.rules.coalesce.AffectedKey;
import dev.lull.rules.coalesce.Arrival;
import dev.lull.rules.coalesce.KeyState;
import dev.lull.rules.coalesce.Outcome;
import dev.lull.rules.coalesce.Route;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.rules.coalesce.Window;
import dev.lull.rules.coalesce.WindowKey;
import dev.lull.rules.coalesce.Windows;
import dev.lull.rules.event.Incoming;
import dev.lull.rules.watch.Signal;
import dev.lull.rules.watch.Watcher;
import dev.lull.support.database.Columns;
import dev.lull.support.database.StatementBatch;
import dev.lull.support.text.Times;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** Plans a batch of requests: drops duplicates, keeps rejected events, and folds the rest. */
final class Admission {

  private final WriteTransaction transaction;
  private final WindowChanges changes;
  private final Windows windows;
  private final Watcher watcher;
  private final SeenIds ids;
  private final List<Submission> batch;
  private final List<Rejected> rejected = new ArrayList<>();
  private final StageCopies copies = new StageCopies();

  /** When the next event counts as having arrived. */
  private Instant now;

  private record Rejected(String source, Route.Reject reject) {}

  /** A request closes a large window, which would keep the rest of its batch waiting. */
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

  Admission(WriteTransaction transaction, WindowChanges changes, List<Submission> batch) {
    this.transaction = transaction;
    this.changes = changes;
    this.windows = new Windows(changes);
    this.watcher = new Watcher(changes.watches());
    this.ids = new SeenIds(transaction);
    this.batch = batch;
    this.now = transaction.now();
  }

  /** Plans each request's present part, and returns the receipts of those parts. */
  List<Receipt> plan(ArrivalClock clock, Prediction idsAreNew) {
    now = clock.reserve(batch.stream().mapToInt(one -> one.partEnd - one.partStart).sum());
    load(idsAreNew);
    List<Receipt> receipts = new ArrayList<>(batch.size());
    StatementBatch checkpoints = new StatementBatch();
    for (Submission submission : batch) {
      receipts.add(admit(submission));
      if (changes.releases().hasLargeWindow() && !submission.mayCloseLargeWindow) {
        throw new ClosesLargeWindow(submission);
      }
      submission.checkpoint.addTo(checkpoints);
    }
    copies.save(checkpoints, transaction.now());
    transaction.plan().add(EXCLUSIVE, checkpoints);
    ids.addToPlan();
    keepRejected();
    return receipts;
  }

  /** Reads those of the batch's keys and ids that cannot be predicted, in one round trip. */
  private void load(Prediction idsAreNew) {
    StatementBatch reads = new StatementBatch();
    List<Arrival> arrivals = new ArrayList<>();
    List<UUID> dedupeIds = new ArrayList<>();
    List<AffectedKey> affected = new ArrayList<>();
    List<Signal> signals = new ArrayList<>();
    Set<Entity> entities = new HashSet<>();
    boolean rejects = false;
    for (Submission submission : batch) {
      for (int i = submission.partStart; i < submission.partEnd; i++) {
        Incoming incoming = submission.events.get(i);
        if (!submission.signals.get(i).isEmpty()) {
          signals.addAll(submission.signals.get(i));
        }
        if (submission.routes.get(i) instanceof Arrival arrival) {
          arrivals.add(arrival);
        }
        if (incoming.dedupeId() != null) {
          dedupeIds.add(incoming.dedupeId());
          rejects |= submission.routes.get(i).at(now) instanceof Route.Reject;
        }
        if (submission.rules.mayCloseOthers(incoming.event())) {
          entities.add(
              new Entity(submission.source(), requireNonNull(incoming.event().entityId())));
        }
        affected.addAll(submission.rules.keysAffectedBy(submission.routes.get(i)));
      }
    }
    Runnable keysRead = changes.load(reads, arrivals, affected, entities);
    Runnable watchesRead = changes.watches().load(reads, signals);
    // The id of a rejected event is not written, so a wrong prediction would go unnoticed.
    // A new Prediction is not trusted yet, which forces a read.
    Runnable idsRead = ids.load(reads, dedupeIds, rejects ? new Prediction() : idsAreNew);
    transaction.read(reads);
    keysRead.run();
    watchesRead.run();
    idsRead.run();
  }

  private Receipt admit(Submission submission) {
    int duplicates = 0;
    List<Receipt.Rejection> rejections = new ArrayList<>(0);
    for (int i = submission.partStart; i < submission.partEnd; i++) {
      Incoming incoming = submission.events.get(i);
      UUID id = incoming.dedupeId();
      Route route = submission.routes.get(i).at(now);
      Outcome outcome;
      boolean isDuplicate = id != null && ids.isDuplicate(id, submission.rules.dedupeWindow());
      if (!isDuplicate) {
        watch(submission.signals.get(i), incoming);
      }
      if (isDuplicate) {
        duplicates++;
        outcome = Outcome.DUPLICATE;
        String entityId = route.event().entityId();
        if (entityId != null) {
          changes.releases().fates().duplicate(submission.source(), entityId);
        }
      } else if (route instanceof Route.Reject reject) {
        // The event's id is not recorded, so a corrected event can use it.
        rejections.add(new Receipt.Rejection(i, reject.reason()));
        rejected.add(new Rejected(submission.source(), reject));
        outcome = Outcome.REJECTED;
      } else {
        outcome = accept(submission.rules, route, incoming);
      }
      if (incoming.original() != null && !isDuplicate) {
        recordCopy(submission, i, outcome);
      }
      now = now.plus(ArrivalClock.TICK);
      changes.releases().counts().received(submission.source(), route.ruleName(), outcome);
    }
    return new Receipt(
        submission.partEnd - submission.partStart - duplicates - rejections.size(),
        duplicates,
        rejections,
        submission.notes);
  }

  /** Watches wait afresh after an outage, also for what a stage had not yet taken before it. */
  private void watch(List<Signal> signals, Incoming incoming) {
    for (Signal signal : signals) {
      Instant resumedAt = Times.earlier(transaction.catalog().outages().resumedAt(), now);
      watcher.accept(signal, Times.later(incoming.arrival(now), resumedAt));
    }
  }

  private Outcome accept(SourceRules rules, Route route, Incoming incoming) {
    UUID id = incoming.dedupeId();
    Outcome outcome = windows.accept(rules, route, incoming.arrival(now));
    UUID window = outcome == Outcome.HELD ? changes.lastJoined() : null;
    if (window != null && route instanceof Arrival arrival && arrival.isStaged()) {
      allowForOutages(arrival.windowKey(), incoming.arrival(now));
    }
    if (outcome == Outcome.PASSED && !incoming.isStaged()) {
      changes.releases().pass(rules, route.event());
    }
    changes.releases().fates().arrived(rules.name(), route, outcome, window);
    if (id != null) {
      ids.accept(id, rules.name(), route, outcome, window);
    }
    return outcome;
  }

  /** A stage may take an event only after an outage that its window would have met. */
  private void allowForOutages(WindowKey key, Instant arrival) {
    Outages outages = transaction.catalog().outages();
    KeyState state = changes.state(key);
    Window window = state.window();
    if (arrival.isBefore(outages.resumedAt())
        && window != null
        && window.heldSince().equals(arrival)) {
      changes.put(key, state.with(outages.interrupt(window)));
    }
  }

  /** Records a stage's copy of an event, if a window, a watch or the rejected events have it. */
  private void recordCopy(Submission submission, int index, Outcome outcome) {
    UUID window = outcome == Outcome.HELD ? changes.lastJoined() : null;
    if (window != null || outcome == Outcome.REJECTED || !submission.signals.get(index).isEmpty()) {
      copies.add(
          submission.source(), submission.events.get(index), submission.routes.get(index), window);
    }
  }

  private void keepRejected() {
    if (rejected.isEmpty()) {
      return;
    }
    transaction
        .plan()
        .add(
            EXCLUSIVE,
            """
            INSERT INTO rejected_events (
              created_at, size, source, rule, reason, event_type, entity_id, event_id, occurred_at, data, meta)
            SELECT ?, * FROM unnest(?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
            """,
            transaction.now(),
            EventColumns.add(
                Columns.of(rejected)
                    .number(row -> (long) row.reject.event().size())
                    .text(Rejected::source)
                    .text(row -> row.reject.ruleName())
                    .text(row -> row.reject.reason()),
                row -> row.reject.event()));
  }
}
