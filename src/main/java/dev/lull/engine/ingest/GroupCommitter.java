package dev.lull.engine.ingest;

import dev.lull.engine.window.Guess;
import dev.lull.engine.window.Releases;
import dev.lull.engine.write.Claims;
import dev.lull.engine.write.RulesInForce;
import dev.lull.engine.write.Suspects;
import dev.lull.engine.write.Turns;
import dev.lull.support.concurrent.Throttle;
import dev.lull.support.database.DatabaseException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Executor;

/**
 * Group commit. Each turn takes in a batch of requests, commits once, and only then answers.
 * Several threads may run it, so that one batch is worked out while another crosses the network.
 */
public final class GroupCommitter {

  /** How many turns may be under way. */
  public static final int WRITERS = 4;

  private static final Duration IDLE = Duration.ofMinutes(1);

  private final Turns turns;
  private final Suspects suspects;
  private final RulesInForce rules;
  private final SubmissionQueue queue;
  private final Executor answering;
  private final Guess idsAreNew = new Guess();
  private final ArrivalClock clock = new ArrivalClock();

  /** How many turns are under way, but for those that are known to take long. */
  private int underWay;

  private final Pacing pacing = new Pacing();
  private final Throttle timing = new Throttle(Duration.ofMillis(500));

  public GroupCommitter(
      Turns turns,
      Suspects suspects,
      RulesInForce rules,
      SubmissionQueue queue,
      Executor answering) {
    this.turns = turns;
    this.suspects = suspects;
    this.rules = rules;
    this.queue = queue;
    this.answering = answering;
  }

  /** Returns how long there is nothing to do, unless a request comes. */
  public Duration runOnce() {
    if (!queue.isWorthALook()) {
      return IDLE;
    }
    if (underWay > 0 && !queue.isWorthATurn()) {
      if (timing.allows()) {
        pacing.roundTripTook(turns.timeRoundTrip());
        return Duration.ZERO;
      }
      Duration early = pacing.untilNext(System.nanoTime());
      if (!early.isZero()) {
        return early;
      }
    }
    try (Claims.Claim claim = turns.claims().open()) {
      List<Submission> batch = queue.take(claim);
      if (!batch.isEmpty()) {
        run(batch);
      }
    }
    return Duration.ZERO;
  }

  private void run(List<Submission> batch) {
    int counted = batch.get(0).goesAlone ? 0 : 1;
    long start = System.nanoTime();
    pacing.started(start);
    underWay += counted;
    try {
      commit(batch);
      pacing.turnTook(System.nanoTime() - start);
    } catch (Admission.ClosesLargeWindow large) {
      large.submission().closesLargeWindow();
      queue.putBack(batch);
    } catch (RuntimeException | VirtualMachineError failure) {
      narrowDown(batch, failure);
    } finally {
      underWay -= counted;
      queue.finished(batch);
    }
  }

  private void commit(List<Submission> batch) {
    List<Receipt> receipts =
        turns.run(
            (turn, changes) -> {
              batch.forEach(one -> one.follow(rules.of(one.source(), turn.now())));
              return new Admission(turn, changes, batch, clock).run(idsAreNew);
            });
    Runnable answer =
        () -> {
          for (int i = 0; i < batch.size(); i++) {
            batch.get(i).receipt.complete(receipts.get(i));
          }
        };
    try {
      answering.execute(answer);
    } catch (RuntimeException | VirtualMachineError noThread) {
      answer.run();
    }
  }

  /**
   * After a certain rollback each request runs again alone. A commit in doubt is never run again:
   * that could fold its events twice.
   */
  private void narrowDown(List<Submission> batch, Throwable failure) {
    Throwable last = failure;
    Map<UUID, Throwable> windows = new HashMap<>();
    for (Submission submission : batch) {
      try {
        // One that has its answer has committed, or was given up on.
        if (Turns.mayRunAgain(last) && !submission.receipt.isDone()) {
          submission.mayCloseLargeWindow = true;
          commit(List.of(submission));
          continue;
        }
      } catch (RuntimeException | VirtualMachineError alone) {
        last = alone;
        if (alone instanceof Releases.WindowFailed failed) {
          windows.put(failed.window(), alone);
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
    windows.forEach(suspects::blame);
  }
}
