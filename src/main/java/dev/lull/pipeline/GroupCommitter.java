package dev.lull.pipeline;

import dev.lull.database.DatabaseException;
import dev.lull.database.Trip;
import dev.lull.text.Text;
import dev.lull.text.Times;
import dev.lull.window.Guess;
import dev.lull.window.Releases;
import dev.lull.window.SetAside;
import dev.lull.window.Turn;
import dev.lull.window.WindowChanges;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Group commit. Each turn promotes what is due, then takes in a batch of requests, commits once,
 * and only then answers. What fails is narrowed down, until one request or one window is left.
 */
final class GroupCommitter {

  private static final Logger log = LoggerFactory.getLogger(GroupCommitter.class);
  private static final int FAILURES_TO_QUARANTINE = 3;

  /** Fewer than a turn can close, so that no flood opens windows faster than they are promoted. */
  private static final int EVENTS_WHILE_BEHIND = Promoter.BATCH / 2;

  private final Turns turns;
  private final Promoter promoter;
  private final RulesInForce rules;
  private final SubmissionQueue queue;
  private final Executor answering;
  private final Guess idsAreNew = new Guess();

  /** The windows that the last turn's promotion took on. */
  private final List<UUID> promoted = new ArrayList<>();

  private final Map<UUID, Integer> failures = new HashMap<>();
  private boolean promotionIsBehind;
  private int promotionLimit = Promoter.BATCH;
  private Instant lastTurnAt = Instant.EPOCH;
  private Instant nextArrival = Instant.EPOCH;

  GroupCommitter(
      Turns turns,
      Promoter promoter,
      RulesInForce rules,
      SubmissionQueue queue,
      Executor answering) {
    this.turns = turns;
    this.promoter = promoter;
    this.rules = rules;
    this.queue = queue;
    this.answering = answering;
  }

  /** Returns how long there is nothing to do, unless a request comes. */
  Duration runOnce() {
    if (!queue.isEmpty() || promoter.untilDue().isZero()) {
      List<Submission> batch =
          queue.take(promotionIsBehind ? EVENTS_WHILE_BEHIND : SubmissionQueue.BATCH_EVENTS);
      try {
        commit(batch, true);
      } catch (RuntimeException | VirtualMachineError failure) {
        narrowDown(batch, failure);
      } finally {
        queue.finished();
      }
    }
    return queue.isEmpty() ? promoter.untilDue() : Duration.ZERO;
  }

  private void commit(List<Submission> batch, boolean promoting) {
    List<Receipt> receipts = turns.run((turn, changes) -> work(turn, changes, batch, promoting));
    if (promoting) {
      promotionIsBehind = promoted.size() == Promoter.BATCH;
      failures.keySet().removeIf(promoted::contains);
      limitPromotion(promoted.isEmpty() ? promotionLimit : 2 * promotionLimit);
    }
    if (!batch.isEmpty()) {
      answer(batch, receipts);
    }
  }

  private void answer(List<Submission> batch, List<Receipt> receipts) {
    Runnable complete =
        () -> {
          for (int i = 0; i < batch.size(); i++) {
            batch.get(i).receipt.complete(receipts.get(i));
          }
        };
    try {
      answering.execute(complete);
    } catch (RuntimeException | VirtualMachineError noThread) {
      complete.run();
    }
  }

  private List<Receipt> work(
      Turn turn, WindowChanges changes, List<Submission> batch, boolean promoting) {
    // Events are never dated before earlier ones, unless the clock itself was set back.
    nextArrival =
        turn.now().isBefore(lastTurnAt) ? turn.now() : Times.later(nextArrival, turn.now());
    lastTurnAt = turn.now();
    promoted.clear();
    batch.forEach(submission -> submission.follow(rules.of(submission.source(), turn.now())));

    Trip reads = new Trip();
    Runnable scanned = promoting ? promoter.scan(turn, reads, changes) : () -> {};
    Admission admission = new Admission(turn, changes, batch, nextArrival);
    admission.load(reads, idsAreNew);
    scanned.run();
    if (promoting) {
      promoter.promote(turn, changes, promoted);
    }
    List<Receipt> receipts = admission.admit();
    nextArrival = admission.time();
    return receipts;
  }

  /**
   * After a certain rollback each request runs again alone, and so does promotion. A commit in
   * doubt is never run again: that could fold its events twice.
   */
  private void narrowDown(List<Submission> batch, Throwable failure) {
    Throwable last = failure;
    boolean promotedAny = !promoted.isEmpty();
    Map<UUID, Throwable> suspects = new HashMap<>();
    for (Submission submission : batch) {
      try {
        // One that has its answer has committed, or was given up on.
        if (Turns.mayRunAgain(last) && !submission.receipt.isDone()) {
          commit(List.of(submission), false);
          continue;
        }
      } catch (RuntimeException | VirtualMachineError alone) {
        last = alone;
        if (alone instanceof Releases.WindowFailed failed) {
          suspects.put(failed.window(), alone);
        }
      }
      submission.receipt.completeExceptionally(
          last instanceof Turns.InDoubt || last instanceof Turns.Unreadable
              ? new DatabaseException("the turn failed: " + last.getCause())
              : last);
    }
    if (last instanceof DatabaseException away && away.isUnavailable()) {
      throw away;
    }
    suspects.forEach(this::blame);
    if (promotedAny || batch.isEmpty()) {
      promoteAlone();
    }
  }

  private void promoteAlone() {
    try {
      commit(List.of(), true);
    } catch (RuntimeException | VirtualMachineError failure) {
      // A failure with no window taken on is in the scan, which a shorter one may get past.
      if ((promoted.isEmpty() && promotionLimit == 1) || !mayBeOfAWindow(failure)) {
        promoter.rest();
        throw failure;
      }
      List<UUID> suspects =
          failure instanceof Releases.WindowFailed failed
              ? List.of(failed.window())
              : List.copyOf(promoted);
      limitPromotion(promoted.size() / 2);
      if (suspects.size() == 1) {
        // So that a passing shortage does not cost a healthy window all its tries.
        promoter.rest();
        blame(suspects.get(0), failure);
      }
    }
  }

  private static boolean mayBeOfAWindow(Throwable failure) {
    return !(failure instanceof DatabaseException refusal
        && (refusal.isUnavailable() || refusal.isConflict() || refusal.isOfTheStatement()));
  }

  private void blame(UUID window, Throwable failure) {
    if (failures.merge(window, 1, Integer::sum) < FAILURES_TO_QUARANTINE) {
      return;
    }
    Throwable cause =
        failure instanceof DatabaseException || failure.getCause() == null
            ? failure
            : failure.getCause();
    String reason =
        Text.brief(
            cause instanceof DatabaseException
                ? String.valueOf(cause.getMessage())
                : cause.toString(),
            400);
    if (turns.runLocked((turn, changes) -> SetAside.quarantine(turn, window, reason))) {
      log.error(
          "Window {} cannot be closed, and is set aside; \"lull quarantine\" says why", window);
    }
    failures.clear();
  }

  private void limitPromotion(int windows) {
    promotionLimit = Math.max(1, Math.min(windows, Promoter.BATCH));
    promoter.limit(promotionLimit);
  }
}
