package dev.lull.engine.ingest;

import static java.util.Objects.requireNonNull;

import dev.lull.engine.write.Claims;
import dev.lull.support.database.DatabaseException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.RejectedExecutionException;

/** Requests that wait for a turn, and those that are in one. Sources take turns. */
public final class SubmissionQueue {

  private static final int BATCH_CHARS = 1 << 20;
  private static final int BATCH_EVENTS = 10_000;

  /** So much is worth a commit of its own, however near the database is. */
  private static final int WORTH_A_TURN = 64 << 10;

  private static final int LEAST_ALLOWANCE = 100;

  /** Bounds the search for requests that need not wait. */
  private static final int MOST_PASSED_OVER = 1000;

  /** Senders hear within five seconds that the gateway is overloaded or its database away. */
  private static final Duration PATIENCE = Duration.ofSeconds(4);

  private static final Duration CHECK_EVERY = Duration.ofMillis(500);

  private final Claims claims;
  private final Runnable wakeWriter;
  private final Map<String, Deque<Submission>> bySource = new HashMap<>();

  /** The sources that have something waiting, the next to be served first. */
  private final Deque<Deque<Submission>> rotation = new ArrayDeque<>();

  private final Set<Submission> taken = new HashSet<>();
  private boolean worthALook;

  /** How many more events may be taken. */
  private long allowance = Long.MAX_VALUE;

  /** Of the requests that have come since the last look. */
  private long newChars;

  public SubmissionQueue(Claims claims, Runnable wakeWriter) {
    this.claims = claims;
    this.wakeWriter = wakeWriter;
  }

  public synchronized void add(Submission submission) {
    Deque<Submission> ofSource =
        bySource.computeIfAbsent(submission.source(), first -> new ArrayDeque<>());
    if (ofSource.isEmpty()) {
      rotation.add(ofSource);
    }
    ofSource.add(submission);
    boolean wasWorthATurn = isWorthATurn();
    newChars += submission.size;
    if (worthALook && !wasWorthATurn && isWorthATurn()) {
      wakeWriter.run();
    }
    lookAgain();
  }

  /** False while all that waits is known to wait for a turn to end. */
  public synchronized boolean isWorthALook() {
    return worthALook;
  }

  public synchronized boolean isWorthATurn() {
    return newChars >= WORTH_A_TURN;
  }

  /** For when a turn has ended, or another request has come. */
  public synchronized void lookAgain() {
    if (!worthALook && !rotation.isEmpty()) {
      worthALook = true;
      wakeWriter.run();
    }
  }

  /**
   * While promotion is behind, fewer events are taken than it closes windows, so that no flood
   * outruns it.
   */
  public synchronized void keepPaceWith(int windowsClosed, boolean isBehind) {
    allowance =
        isBehind && windowsClosed > 0
            ? Math.max(LEAST_ALLOWANCE, windowsClosed / 2)
            : Long.MAX_VALUE;
    lookAgain();
  }

  /**
   * Takes and claims what waits, within bounds, and without waiting for more. It passes over a
   * request that shares anything with another turn, or with an earlier request that still waits.
   */
  public synchronized List<Submission> take(Claims.Claim claim) {
    List<Submission> batch = new ArrayList<>();
    List<Submission> passedOver = new ArrayList<>();
    int chars = 0;
    int events = 0;
    boolean full = allowance <= 0;
    try (Claims.Claim waiting = claims.open()) {
      while (!full && !rotation.isEmpty() && passedOver.size() < MOST_PASSED_OVER) {
        Submission next = next();
        if (claim.mayHave(next.names) && (batch.isEmpty() || !next.goesAlone)) {
          claim.add(next.names);
          batch.add(next);
          chars += next.size;
          events += next.events.size();
          full =
              next.goesAlone || chars >= BATCH_CHARS || events >= Math.min(allowance, BATCH_EVENTS);
        } else {
          waiting.add(next.names);
          passedOver.add(next);
        }
      }
    }
    putBack(passedOver);
    taken.addAll(batch);
    allowance -= events;
    worthALook = false;
    newChars = full && !rotation.isEmpty() ? WORTH_A_TURN : 0;
    if (!batch.isEmpty() && (full || passedOver.stream().anyMatch(other -> other.goesAlone))) {
      lookAgain();
    }
    return batch;
  }

  /** Makes these the next to be served. */
  public synchronized void putBack(List<Submission> submissions) {
    for (int i = submissions.size() - 1; i >= 0; i--) {
      Deque<Submission> ofSource = requireNonNull(bySource.get(submissions.get(i).source()));
      ofSource.addFirst(submissions.get(i));
      rotation.remove(ofSource);
      rotation.addFirst(ofSource);
    }
  }

  /** The caller is to look again. */
  public synchronized void finished(List<Submission> batch) {
    batch.forEach(taken::remove);
    worthALook = !rotation.isEmpty();
  }

  /** Turns away what has waited too long. A batch that is merely large is left to finish. */
  public Duration giveUpOnce(boolean databaseAnswers) {
    long cutoff = System.nanoTime() - PATIENCE.toNanos();
    List<Submission> overdue = new ArrayList<>();
    boolean isIdle;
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
      lookAgain();
      isIdle = rotation.isEmpty() && taken.isEmpty();
    }
    overdue.forEach(
        submission ->
            submission.receipt.completeExceptionally(
                databaseAnswers
                    ? new RejectedExecutionException()
                    : new DatabaseException("the database does not answer")));
    return isIdle ? PATIENCE : CHECK_EVERY;
  }

  private Submission next() {
    Deque<Submission> ofSource = rotation.remove();
    Submission next = ofSource.remove();
    if (!ofSource.isEmpty()) {
      rotation.add(ofSource);
    }
    return next;
  }
}
