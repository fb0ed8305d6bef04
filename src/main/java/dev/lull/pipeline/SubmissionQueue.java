package dev.lull.pipeline;

import dev.lull.database.DatabaseException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.RejectedExecutionException;

/** Requests that wait for the writer, and the batch that it is committing. Sources take turns. */
final class SubmissionQueue {

  private static final int BATCH_CHARS = 1 << 20;

  /** A request up to this size does not wait for larger ones of other sources. */
  private static final int SMALL_CHARS = 16 << 10;

  static final int BATCH_EVENTS = 10_000;

  /** Senders hear within five seconds that the gateway is overloaded or its database away. */
  private static final Duration PATIENCE = Duration.ofSeconds(4);

  private static final Duration CHECK_EVERY = Duration.ofMillis(500);

  private final Map<String, Deque<Submission>> bySource = new HashMap<>();

  /** The sources that have something waiting, the next to be served first. */
  private final Deque<Deque<Submission>> rotation = new ArrayDeque<>();

  private List<Submission> taken = List.of();

  synchronized void add(Submission submission) {
    Deque<Submission> ofSource =
        bySource.computeIfAbsent(submission.source(), first -> new ArrayDeque<>());
    if (ofSource.isEmpty()) {
      rotation.add(ofSource);
    }
    ofSource.add(submission);
  }

  synchronized boolean isEmpty() {
    return rotation.isEmpty();
  }

  /** What waits, within bounds, and without waiting for more. */
  synchronized List<Submission> take(int maxEvents) {
    List<Submission> batch = new ArrayList<>();
    int size = 0;
    int small = 0;
    int events = 0;
    Deque<Deque<Submission>> passedOver = new ArrayDeque<>();
    while (!rotation.isEmpty() && events < maxEvents) {
      Deque<Submission> ofSource = rotation.remove();
      if (size >= BATCH_CHARS && (ofSource.element().size > SMALL_CHARS || small >= BATCH_CHARS)) {
        passedOver.add(ofSource);
        continue;
      }
      Submission next = ofSource.remove();
      if (!ofSource.isEmpty()) {
        rotation.add(ofSource);
      }
      small += next.size <= SMALL_CHARS ? next.size : 0;
      batch.add(next);
      size += next.size;
      events += next.events.size();
    }
    passedOver.descendingIterator().forEachRemaining(rotation::addFirst);
    taken = batch;
    return batch;
  }

  synchronized void finished() {
    taken = List.of();
  }

  /** Turns away what has waited too long. A batch that is merely large is left to finish. */
  Duration giveUpOnce(boolean databaseAnswers) {
    long cutoff = System.nanoTime() - PATIENCE.toNanos();
    List<Submission> overdue = new ArrayList<>();
    synchronized (this) {
      for (Deque<Submission> ofSource : rotation) {
        while (!ofSource.isEmpty() && ofSource.element().receivedAt - cutoff < 0) {
          overdue.add(ofSource.remove());
        }
      }
      rotation.removeIf(Deque::isEmpty);
      taken.stream()
          .filter(submission -> !databaseAnswers && submission.receivedAt - cutoff < 0)
          .forEach(overdue::add);
    }
    overdue.forEach(
        submission ->
            submission.receipt.completeExceptionally(
                databaseAnswers
                    ? new RejectedExecutionException()
                    : new DatabaseException("the database does not answer")));
    return CHECK_EVERY;
  }
}
