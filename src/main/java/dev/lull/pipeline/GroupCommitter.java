package dev.lull.pipeline;

import dev.lull.cluster.Node;
import dev.lull.database.Database;
import dev.lull.database.DatabaseException;
import dev.lull.database.Sql;
import dev.lull.metrics.RuleCounts;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Group commit. Each turn promotes what is due, then takes in a batch of requests, commits once,
 * and only then answers. An event never joins a window that was due when it arrived.
 */
final class GroupCommitter {

  private final Database database;
  private final Node node;
  private final Catalog catalog;
  private final SubmissionQueue queue;
  private final Consumer<RuleCounts> committed;
  private final KeyCache cache = new KeyCache();
  private final DatabaseClock clock = new DatabaseClock();
  private final Promoter promoter;
  private final ArrivalTimes arrivals;
  private final Executor answering;

  /** Whether the last turn got as far as its commit, which a failure then leaves in doubt. */
  private boolean committing;

  private record Done(Turn turn, RuleCounts counts, List<Receipt> receipts) {}

  GroupCommitter(
      Database database,
      Node node,
      Catalog catalog,
      SubmissionQueue queue,
      Consumer<RuleCounts> committed,
      Executor answering,
      Leeway leeway) {
    this.arrivals = new ArrivalTimes(clock, leeway.backdating());
    this.promoter = new Promoter(clock, leeway.lead(), arrivals);
    this.answering = answering;
    this.database = database;
    this.node = node;
    this.catalog = catalog;
    this.queue = queue;
    this.committed = committed;
  }

  /** Returns how long there is nothing to do, unless a request comes. */
  Duration runOnce() {
    if (!queue.isEmpty() || promoter.untilDue(node.pollInterval()).isZero()) {
      commitWaiting();
    }
    return queue.isEmpty() ? promoter.untilDue(node.pollInterval()) : Duration.ZERO;
  }

  void commitWaiting() {
    List<Submission> batch = queue.take();
    Done done;
    try {
      done = commit(batch);
    } catch (RuntimeException | VirtualMachineError failure) {
      salvage(batch, failure);
      throw failure;
    } finally {
      queue.finished();
    }
    answer(batch, done);
  }

  private Done commit(List<Submission> batch) {
    committing = false;
    Done done =
        database.transaction(
            sql -> {
              Turn actual = take(sql);
              // An event that waits may still belong to the window whose deadline is near.
              Turn turn = batch.isEmpty() ? promoter.aim(actual) : actual;
              boolean current = cache.enter(turn);
              arrivals.enter(actual, current);
              WindowChanges fold = new WindowChanges(turn, catalog, cache);

              promoter.promote(turn, fold, current);
              List<Receipt> receipts = new Admission(turn, catalog, fold, arrivals).admit(batch);
              promoter.wakeAt(fold.save());
              // A turn that is dated ahead must not show before its time.
              clock.await(turn.now());
              committing = true;
              return new Done(turn, fold.counts(), receipts);
            });
    cache.committed(done.turn);
    return done;
  }

  private Turn take(Sql sql) {
    long askedAt = System.nanoTime();
    Turn turn = Turn.take(sql, node);
    clock.read(turn.now(), askedAt, System.nanoTime());
    return turn;
  }

  private void answer(List<Submission> batch, Done done) {
    committed.accept(done.counts);
    if (!batch.isEmpty()) {
      answering.execute(
          () -> {
            for (int i = 0; i < batch.size(); i++) {
              batch.get(i).receipt.complete(done.receipts.get(i));
            }
          });
    }
  }

  /**
   * After a certain rollback each request runs again alone, so that one cannot fail its neighbours.
   * A commit in doubt is never run again: that could fold its events twice.
   */
  private void salvage(List<Submission> batch, Throwable failure) {
    promoter.startOver();
    Throwable last = failure;
    boolean tryAlone = mayRunAgain(failure);
    for (Submission submission : batch) {
      try {
        if (tryAlone) {
          answer(List.of(submission), commit(List.of(submission)));
          continue;
        }
      } catch (RuntimeException | VirtualMachineError alone) {
        promoter.startOver();
        last = alone;
        tryAlone = mayRunAgain(alone);
      }
      submission.receipt.completeExceptionally(last);
    }
  }

  private boolean mayRunAgain(Throwable failure) {
    return !committing
        && !(failure instanceof DatabaseException database && database.isUnavailable());
  }
}
