package dev.lull.engine.ingest;

import dev.lull.engine.cluster.Node;
import dev.lull.engine.window.Prediction;
import dev.lull.engine.window.Releases;
import dev.lull.engine.write.Claims;
import dev.lull.engine.write.FailingWindows;
import dev.lull.engine.write.RulesInForce;
import dev.lull.engine.write.WriteFailures;
import dev.lull.engine.write.WriteRunner;
import dev.lull.rules.event.Incoming;
import dev.lull.support.concurrent.Loop;
import dev.lull.support.database.DatabaseException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Group commit. A writer thread takes a batch of waiting requests, commits it in one transaction,
 * and only then answers. With several writers, one batch is planned while another commits.
 */
public final class GroupCommitter implements AutoCloseable {

  /** How many batches may be in flight. Against one, this raises the rate in bulk by 18%. */
  public static final int WRITERS = 4;

  private final Node node;
  private final RulesInForce rules;
  private final WriteRunner runner;
  private final FailingWindows failing;
  private final Executor answering;
  private final Loop writers = new Loop("ingest", WRITERS, this::runOnce);
  private final Loop timeouts = new Loop("the ingest deadline", this::failOverdue);
  private final SubmissionQueue queue;
  private final ArrivalClock clock;
  private final Prediction idsAreNew = new Prediction();

  /**
   * @param answering completes receipts, so that the writer can start on the next batch
   */
  public GroupCommitter(
      Node node,
      RulesInForce rules,
      WriteRunner runner,
      Claims claims,
      FailingWindows failing,
      Executor answering) {
    this.node = node;
    this.rules = rules;
    this.runner = runner;
    this.failing = failing;
    this.answering = answering;
    this.queue = new SubmissionQueue(claims, writers::wake, System::nanoTime);
    this.clock = new ArrivalClock(node::now);
  }

  public void start() {
    writers.start();
    timeouts.start();
  }

  /** Queues a request's events. The result completes once they are on disk. */
  public CompletableFuture<Receipt> submit(
      String source, List<Incoming> events, List<String> notes, Checkpoint checkpoint) {
    Submission submission = new Submission(rules.of(source, node.now()), events, notes, checkpoint);
    queue.add(submission);
    return submission.receipt;
  }

  /** See {@link SubmissionQueue#afterPromotion}. */
  public void afterPromotion(int closedWhileBehind) {
    queue.afterPromotion(closedWhileBehind);
  }

  /** Commits one batch if it is time, and returns how long there is nothing to do. */
  public Duration runOnce() {
    Duration wait = queue.untilNextBatch();
    if (!wait.isZero()) {
      return wait;
    }
    SubmissionQueue.Batch batch = queue.take();
    try {
      if (!batch.submissions().isEmpty()) {
        commitOrSplit(batch.submissions());
      }
    } finally {
      queue.finish(batch);
    }
    return Duration.ZERO;
  }

  /** Lets the running batches finish, and fails every other request. */
  @Override
  public void close() {
    writers.close();
    timeouts.close();
    queue.close();
  }

  private Duration failOverdue() {
    return queue.failOverdue(node.isAlive());
  }

  private void commitOrSplit(List<Submission> batch) {
    try {
      commit(batch);
    } catch (Admission.ClosesLargeWindow large) {
      large.submission().closesLargeWindow();
      queue.putBack(batch);
    } catch (RuntimeException | VirtualMachineError failure) {
      commitSingly(batch, failure);
    }
  }

  private void commit(List<Submission> batch) {
    // A request with several parts is alone in its batch.
    do {
      commitPart(batch);
    } while (batch.get(0).hasMoreParts());
    Runnable answer = () -> batch.forEach(one -> one.receipt.complete(one.committed));
    try {
      answering.execute(answer);
    } catch (RuntimeException | VirtualMachineError noThread) {
      answer.run();
    }
  }

  private void commitPart(List<Submission> batch) {
    List<Receipt> receipts =
        runner.run(
            (transaction, changes) -> {
              batch.forEach(one -> one.follow(rules.of(one.source(), transaction.now())));
              return new Admission(transaction, changes, batch).plan(clock, idsAreNew);
            });
    for (int i = 0; i < batch.size(); i++) {
      batch.get(i).advance(receipts.get(i));
    }
  }

  /**
   * Runs each request of a failed batch again by itself, so that only those at fault fail. It stops
   * retrying at the first failure that is not a certain rollback.
   */
  private void commitSingly(List<Submission> batch, Throwable failure) {
    Throwable last = failure;
    Map<UUID, Throwable> failedWindows = new HashMap<>();
    for (Submission submission : batch) {
      try {
        // A request that already has its answer has timed out.
        if (WriteFailures.canRunAgain(last) && !submission.receipt.isDone()) {
          submission.mayCloseLargeWindow = true;
          commit(List.of(submission));
          continue;
        }
      } catch (RuntimeException | VirtualMachineError alone) {
        last = alone;
        if (alone instanceof Releases.WindowFailed failed) {
          failedWindows.put(failed.window(), alone);
        }
      }
      submission.receipt.completeExceptionally(WriteFailures.forSender(last));
    }
    if (last instanceof DatabaseException away && away.isUnavailable()) {
      throw away;
    }
    failedWindows.forEach(failing::blame);
  }
}
