package dev.lull.engine.ingest;

import dev.lull.engine.write.Claims;
import dev.lull.support.concurrent.Loop;
import dev.lull.support.concurrent.RoundRobin;
import dev.lull.support.database.DatabaseException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * The requests that wait to be committed. It decides which of them form the next batch, and when
 * that starts. Sources are served round-robin.
 */
final class SubmissionQueue {

  private static final int BATCH_CHARS = 1 << 20;
  private static final int BATCH_EVENTS = 10_000;

  /**
   * The next batch starts once its events number this share of those in flight, so batches grow
   * with the load. Overlap hides the network and the disk, but smaller batches cost more work than
   * they save waiting.
   */
  private static final double SHARE_TO_OVERLAP = 0.75;

  /**
   * A database that commits a batch in less than this leaves no waiting to hide, and overlap would
   * cost 15% of the rate. So for a while after such a batch, small ones run one at a time.
   */
  static final Duration QUICK_BATCH = Duration.ofMillis(1);

  static final Duration QUICK_IS_REMEMBERED = Duration.ofMillis(100);

  /** Fewer events wait no longer than this for a slow batch. */
  static final Duration MAX_DELAY = Duration.ofMillis(10);

  /** Ingest may take this many events for each step of promotion, however far behind that is. */
  private static final int LEAST_ALLOWANCE = 100;

  /** Bounds the search for requests that need not wait for a claim. */
  private static final int MAX_SKIPPED = 1000;

  /** Senders hear within five seconds that the gateway is overloaded or its database is away. */
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(4);

  private static final Duration CHECK_EVERY = Duration.ofMillis(500);

  private final Claims claims;
  private final Runnable wakeWriter;
  private final LongSupplier nanoTime;
  private final RoundRobin<String, Submission> waiting = new RoundRobin<>();

  private final List<Batch> inFlight = new ArrayList<>();
  private long lastTakenAt;
  private long overlapsFrom;
  private boolean closed;

  private int eventsInFlight;

  /** The events that have come since the last batch was taken. */
  private int newEvents;

  /** Whether the last batch had no room for all that waited. */
  private boolean overflowed;

  /** False while nothing waits, or while all that waits is known to be blocked. */
  private boolean mayHaveBatch;

  /** How many more events may be taken before promotion's next step. */
  private long allowance = Long.MAX_VALUE;

  /** Requests that are committed together, and their claim. */
  record Batch(List<Submission> submissions, Claims.Claim claim, long takenAt) {}

  SubmissionQueue(Claims claims, Runnable wakeWriter, LongSupplier nanoTime) {
    this.claims = claims;
    this.wakeWriter = wakeWriter;
    this.nanoTime = nanoTime;
    this.overlapsFrom = nanoTime.getAsLong();
  }

  void add(Submission submission) {
    if (!enqueue(submission)) {
      submission.receipt.completeExceptionally(stopping());
    }
  }

  /** How long a writer should sleep before it calls {@link #take}, unless it is woken. */
  synchronized Duration untilNextBatch() {
    if (!mayHaveBatch) {
      return Loop.UNTIL_WOKEN;
    }
    if (isWorthStarting()) {
      return Duration.ZERO;
    }
    return Duration.ofNanos(Math.max(0, lastTakenAt + MAX_DELAY.toNanos() - nanoTime.getAsLong()));
  }

  /**
   * Takes and claims what waits, up to a batch's limits. It skips a request that shares a key, an
   * entity or an id with a running transaction, or with an earlier request that it has skipped. The
   * batch may be empty, and must be {@linkplain #finish finished} in any case.
   */
  synchronized Batch take() {
    Batch batch = new Batch(new ArrayList<>(), claims.open(), nanoTime.getAsLong());
    List<Submission> skipped = new ArrayList<>();
    Set<Object> skippedNeeds = new HashSet<>();
    int chars = 0;
    int events = 0;
    boolean full = allowance <= 0;
    while (!full && !waiting.isEmpty() && skipped.size() < MAX_SKIPPED) {
      Submission next = waiting.take();
      if ((batch.submissions.isEmpty() || !next.runsAlone)
          && (skipped.isEmpty() || Collections.disjoint(skippedNeeds, next.needs))
          && batch.claim.tryAdd(next.needs)) {
        batch.submissions.add(next);
        chars += next.size;
        events += next.events.size();
        full =
            next.runsAlone || chars >= BATCH_CHARS || events >= Math.min(allowance, BATCH_EVENTS);
      } else {
        skippedNeeds.addAll(next.needs);
        skipped.add(next);
      }
    }
    putBack(skipped);
    allowance -= events;
    lastTakenAt = batch.takenAt;
    eventsInFlight += events;
    newEvents = 0;
    overflowed = full && !waiting.isEmpty();
    mayHaveBatch = false;
    if (!batch.submissions.isEmpty()) {
      inFlight.add(batch);
      if (full || skipped.stream().anyMatch(other -> other.runsAlone)) {
        wakeIfWaiting();
      }
    }
    return batch;
  }

  /** Gives up a batch's claim. The caller then looks for the next batch itself. */
  synchronized void finish(Batch batch) {
    batch.claim.close();
    if (inFlight.removeIf(other -> other.claim.equals(batch.claim))) {
      batch.submissions.forEach(submission -> eventsInFlight -= submission.events.size());
      mayHaveBatch = !waiting.isEmpty();
      long now = nanoTime.getAsLong();
      if (now - batch.takenAt < QUICK_BATCH.toNanos()) {
        overlapsFrom = now + QUICK_IS_REMEMBERED.toNanos();
      }
    }
  }

  /** Makes these requests the next to be served. */
  synchronized void putBack(List<Submission> submissions) {
    for (int i = submissions.size() - 1; i >= 0; i--) {
      waiting.addFirst(submissions.get(i).source(), submissions.get(i));
    }
  }

  /**
   * Hears of a step of promotion, whose claims may have blocked requests. While promotion works
   * through a backlog, ingest takes half as many events as it closes windows, so that no flood
   * outruns it.
   */
  synchronized void afterPromotion(int closedWhileBehind) {
    allowance =
        closedWhileBehind > 0 ? Math.max(LEAST_ALLOWANCE, closedWhileBehind / 2) : Long.MAX_VALUE;
    wakeIfWaiting();
  }

  /**
   * Fails the requests that have waited too long, and returns when to look again. A running batch
   * is left to finish for as long as the database answers, since it may just be large.
   */
  Duration failOverdue(boolean databaseAnswers) {
    long cutoff = System.nanoTime() - LONGEST_WAIT.toNanos();
    Predicate<Submission> isOverdue = submission -> submission.receivedAt - cutoff < 0;
    List<Submission> overdue;
    boolean isIdle;
    synchronized (this) {
      overdue = waiting.removeIf(isOverdue);
      if (!databaseAnswers) {
        inFlight.forEach(
            batch -> batch.submissions.stream().filter(isOverdue).forEach(overdue::add));
      }
      wakeIfWaiting();
      isIdle = waiting.isEmpty() && inFlight.isEmpty();
    }
    overdue.forEach(
        submission ->
            submission.receipt.completeExceptionally(
                databaseAnswers
                    ? new RejectedExecutionException()
                    : new DatabaseException("the database does not answer")));
    return isIdle ? LONGEST_WAIT : CHECK_EVERY;
  }

  /** Fails the requests that wait, and all that come later. */
  void close() {
    List<Submission> left;
    synchronized (this) {
      closed = true;
      left = waiting.removeIf(submission -> true);
    }
    left.forEach(submission -> submission.receipt.completeExceptionally(stopping()));
  }

  private static DatabaseException stopping() {
    return new DatabaseException("this node has stopped writing to the database");
  }

  private synchronized boolean enqueue(Submission submission) {
    if (closed) {
      return false;
    }
    waiting.add(submission.source(), submission);
    boolean wasTooSmall = !isWorthStarting();
    newEvents += submission.events.size();
    if (!mayHaveBatch || (wasTooSmall && isWorthStarting())) {
      mayHaveBatch = true;
      wakeWriter.run();
    }
    return true;
  }

  private boolean isWorthStarting() {
    return overflowed
        || eventsInFlight == 0
        || (newEvents >= SHARE_TO_OVERLAP * eventsInFlight && lastTakenAt - overlapsFrom >= 0);
  }

  private void wakeIfWaiting() {
    if (!mayHaveBatch && !waiting.isEmpty()) {
      mayHaveBatch = true;
      wakeWriter.run();
    }
  }
}
