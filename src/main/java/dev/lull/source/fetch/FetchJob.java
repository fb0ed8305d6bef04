package dev.lull.source.fetch;

import dev.lull.support.concurrent.Loop;
import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.concurrent.Scheduler;
import dev.lull.support.database.DatabaseException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one source for as long as this node holds its lease and its settings stay the same. The job
 * opens a session, steps it, and stores how that went. After a failure it pauses and opens another.
 */
final class FetchJob {

  private static final Logger log = LoggerFactory.getLogger(FetchJob.class);

  /** A connection that is lost sooner than this goes on backing off, and so does not flap. */
  private static final Duration STEADY = Duration.ofSeconds(30);

  /** A connected source stores its last success this often, so that a crash leaves a recent one. */
  private static final Duration STORE_SUCCESS_EVERY = Duration.ofMinutes(10);

  private enum Phase {
    /** The next step begins a poll or a connection. */
    IDLE,
    CATCHING_UP,
    LISTENING
  }

  private final FetchContext context;
  private final FetchingSource source;
  private final LeaseEpoch lease;
  private final Scheduler scheduler;
  private final Loop loop;
  private final StepMemory memory;
  private final FailureStreak failures;

  // The steps share these fields with the thread of Fetchers.
  private volatile Fetcher.@Nullable Session session;
  private volatile FetchControl.Requests requests;
  private volatile long pollsServed;
  private volatile @Nullable CompletableFuture<Void> ended;

  /** The source's row as the latest session found it. */
  private volatile @Nullable FetcherRow row;

  private @Nullable StoredProgress progress;
  private Phase phase = Phase.IDLE;
  private long listeningSince;
  private long successStoredAt;

  FetchJob(
      FetchContext context,
      FetchingSource source,
      LeaseEpoch lease,
      FetchControl.Requests requests,
      Scheduler scheduler) {
    this.context = context;
    this.source = source;
    this.lease = lease;
    this.requests = requests;
    this.scheduler = scheduler;
    this.loop = new Loop("source " + source.name(), scheduler, this::step);
    this.memory = new StepMemory(MemoryBudget.process(), source.name());
    this.failures = new FailureStreak(source.name());
  }

  FetchJob start() {
    loop.start();
    return this;
  }

  /** Takes the latest requests of all nodes. A new request to poll ends the job's pause. */
  void update(FetchControl.Requests latest) {
    boolean isPollRequested = latest.polls() > requests.polls();
    requests = latest;
    if (isPollRequested) {
      loop.wake();
    }
  }

  /** False once the lease is lost, the settings have changed, or the source has been reset. */
  boolean isCurrent(FetchingSource configured) {
    FetcherRow started = row;
    return lease.isHeld()
        && source.fingerprint().equals(configured.fingerprint())
        && (started == null || requests.resets() <= started.resets());
  }

  /** Interrupts the job without waiting. The result completes once its session is closed. */
  CompletableFuture<Void> stop() {
    CompletableFuture<Void> end = ended;
    if (end != null) {
      return end;
    }
    CompletableFuture<Void> closed = new CompletableFuture<>();
    ended = closed;
    CompletableFuture<Void> lastStep = loop.cancel();
    Fetcher.Session open = session;
    if (open != null) {
      open.cancel();
    }
    // Closing may wait for a server, so it gets a thread of its own if one can be started.
    var unused =
        lastStep
            .thenRunAsync(this::closeSession, scheduler)
            .whenComplete((done, noThread) -> closeSession())
            .whenComplete((done, failure) -> closed.complete(null));
    return closed;
  }

  boolean hasEnded() {
    CompletableFuture<Void> end = ended;
    return end != null && end.isDone();
  }

  /** Does one step, and returns the time until the next. */
  Duration step() {
    Duration pause;
    try {
      pause = stepSession();
    } catch (InterruptedException e) {
      closeSession();
      pause = Duration.ZERO;
    } catch (RuntimeException | VirtualMachineError failure) {
      // A step that was cut short by stop() says nothing about the source's health.
      pause = ended == null ? fail(failure) : Duration.ZERO;
    } finally {
      memory.release();
    }
    return requests.polls() > pollsServed ? Duration.ZERO : pause;
  }

  private Duration stepSession() throws InterruptedException {
    // A request that comes during a poll is not served by it, since it may concern a page that has
    // been read already.
    if (phase != Phase.CATCHING_UP) {
      pollsServed = Math.max(pollsServed, requests.polls());
    }
    StoredProgress current = progress;
    if (current == null) {
      boolean isFirstSession = row == null;
      SessionStore store = new SessionStore(context, source, lease);
      current = new StoredProgress(store, memory);
      progress = current;
      row = store.row;
      // A restart or a move of the lease keeps the stored schedule, unless a poll was requested.
      if (isFirstSession && store.row.pollsServed() >= pollsServed && !store.row.pause().isZero()) {
        pollsServed = store.row.pollsServed();
        return store.row.pause();
      }
    }
    if (phase == Phase.IDLE) {
      phase = Phase.CATCHING_UP;
    }
    Fetcher.Session open = session;
    if (open == null) {
      open = source.fetcher().open(current);
      session = open;
    }
    Next next = open.step();
    if (next.caughtUp()) {
      succeed(current, next.pause());
    }
    current.commit();
    return next.pause();
  }

  private void succeed(StoredProgress current, Duration pause) {
    long now = System.nanoTime();
    boolean goesOnListening = phase == Phase.LISTENING && pause.isZero();
    if (!goesOnListening || now - successStoredAt > STORE_SUCCESS_EVERY.toNanos()) {
      current.commit(new FetchResult(pause, true, pollsServed, null));
      successStoredAt = now;
    }
    if (!pause.isZero()) {
      phase = Phase.IDLE;
      failures.resetBackoff();
    } else if (!goesOnListening) {
      phase = Phase.LISTENING;
      listeningSince = now;
    }
    failures.logRecovery();
  }

  private Duration fail(Throwable thrown) {
    boolean wasListening = phase == Phase.LISTENING;
    if (wasListening && System.nanoTime() - listeningSince > STEADY.toNanos()) {
      failures.resetBackoff();
    }
    FetchException failure = failures.add(thrown);
    Duration pause = failures.pauseAfter(failure);
    StoredProgress failed = progress;
    closeSession();
    try {
      if (failed != null) {
        failed.fail(new FetchResult(pause, wasListening, pollsServed, failure));
      }
    } catch (DatabaseException e) {
      log.debug("The failure of source {} could not be stored", source.name(), e);
    }
    return pause;
  }

  private void closeSession() {
    Fetcher.Session open = session;
    session = null;
    progress = null;
    phase = Phase.IDLE;
    try {
      if (open != null) {
        open.close();
      }
    } catch (RuntimeException e) {
      log.warn("Source {} did not close cleanly", source.name(), e);
    }
  }
}
