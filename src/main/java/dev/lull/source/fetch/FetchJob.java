package dev.lull.source.fetch;

import dev.lull.support.concurrent.Backoff;
import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.database.DatabaseException;
import java.time.Duration;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A source's work under one lease and one set of settings: a session after another, with what
 * became of each step stored. It has no thread, and only says when it should be stepped again.
 */
final class FetchJob {

  private static final Logger log = LoggerFactory.getLogger(FetchJob.class);

  private static final Backoff BACKOFF = new Backoff(Duration.ofSeconds(1), Duration.ofMinutes(1));

  /** A connection that is lost sooner than this goes on backing off, and so does not flap. */
  private static final Duration STEADY = Duration.ofSeconds(30);

  /** How stale the time of the last success may be after a crash of a connected source. */
  private static final Duration NOTE_SUCCESS_EVERY = Duration.ofMinutes(10);

  private final FetchContext context;
  private final FetchingSource source;
  private final LeaseEpoch tenure;
  private final Room room = new Room(MemoryBudget.process());
  private @Nullable StoredProgress progress;
  private volatile Fetcher.@Nullable Session session;
  private volatile FetchControl.Asked asked = new FetchControl.Asked(0, 0);
  private volatile long resets = Long.MAX_VALUE;
  private volatile long pollsServed;
  private volatile boolean stopped;
  private boolean resting = true;
  private boolean listening;
  private long listeningSince;
  private long successNotedAt;
  private int failures;
  private @Nullable String lastError;

  FetchJob(FetchContext context, FetchingSource source, LeaseEpoch tenure) {
    this.tenure = tenure;
    this.context = context;
    this.source = source;
  }

  void tell(FetchControl.Asked latest) {
    asked = latest;
  }

  boolean isAskedToPoll() {
    return asked.polls() > pollsServed;
  }

  /** Not once the lease is lost, the settings have changed, or the source has been reset. */
  boolean mayGoOnAs(FetchingSource present) {
    return tenure.lasts()
        && source.fingerprint().equals(present.fingerprint())
        && asked.resets() <= resets;
  }

  /** Does one step, and returns the time until the next. It throws nothing. */
  Duration step() {
    try {
      return attempt();
    } catch (InterruptedException e) {
      closeSession();
      return Duration.ZERO;
    } catch (RuntimeException | VirtualMachineError | LinkageError failure) {
      // A call that was cut short says nothing about the source.
      return stopped ? Duration.ZERO : fail(failure);
    } finally {
      room.force(0);
    }
  }

  /** May be called from any thread. */
  void cancel() {
    stopped = true;
    Fetcher.Session open = session;
    if (open != null) {
      open.cancel();
    }
  }

  void closeSession() {
    Fetcher.Session open = session;
    session = null;
    progress = null;
    listening = false;
    resting = true;
    try {
      if (open != null) {
        open.close();
      }
    } catch (RuntimeException e) {
      log.warn("Source {} did not close cleanly", source.name(), e);
    }
  }

  private Duration attempt() throws InterruptedException {
    // A request that comes in the middle of a poll may be about a page that has been read.
    if (resting || listening) {
      pollsServed = Math.max(pollsServed, asked.polls());
    }
    StoredProgress noted = progress;
    if (noted == null) {
      boolean isFirst = resets == Long.MAX_VALUE;
      SessionStore store = new SessionStore(context, source, tenure);
      Claim claim = store.claim;
      noted = new StoredProgress(store, room);
      progress = noted;
      resets = claim.resets();
      if (isFirst && claim.pollsServed() >= pollsServed && !claim.pause().isZero()) {
        pollsServed = claim.pollsServed();
        return claim.pause();
      }
    }
    resting = false;

    Fetcher.Session open = session;
    if (open == null) {
      open = source.fetcher().open(noted);
      session = open;
    }
    Next next = open.step();
    if (next.caughtUp()) {
      succeed(noted, next.pause());
    }
    noted.commit();
    return next.pause();
  }

  private void succeed(StoredProgress noted, Duration pause) {
    long now = System.nanoTime();
    resting = !pause.isZero();
    if (resting || !listening || now - successNotedAt > NOTE_SUCCESS_EVERY.toNanos()) {
      noted.commit(new FetchResult(pause, true, pollsServed, null));
      successNotedAt = now;
      listeningSince = listening ? listeningSince : now;
    }
    listening = !resting;
    if (resting) {
      failures = 0;
    }
    if (lastError != null) {
      log.info("Source {} works again", source.name());
      lastError = null;
    }
  }

  private Duration fail(Throwable thrown) {
    FetchException failure = explain(thrown);
    if (listening && System.nanoTime() - listeningSince > STEADY.toNanos()) {
      failures = 0;
    }
    Duration backoff = BACKOFF.after(++failures);
    Duration pause =
        backoff.compareTo(failure.stayAway()) > 0
            ? backoff
            : failure.stayAway().plus(BACKOFF.after(1));
    if (!Objects.equals(failure.getMessage(), lastError)) {
      lastError = failure.getMessage();
      log.warn("Source {} is failing: {}; {}", source.name(), lastError, failure.advice());
    }
    StoredProgress noted = progress;
    boolean wasListening = listening;
    closeSession();
    try {
      if (noted != null) {
        noted.fail(new FetchResult(pause, wasListening, pollsServed, failure));
      }
    } catch (DatabaseException e) {
      log.debug("The failure of source {} could not be stored", source.name(), e);
    }
    return pause;
  }

  private FetchException explain(Throwable thrown) {
    if (thrown instanceof FetchException known) {
      return known;
    }
    if (Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
        .anyMatch(DatabaseException.class::isInstance)) {
      return new FetchException(
          "what it fetched could not be stored: " + FetchException.reason(thrown),
          "Lull starts again from what is stored; if this lasts, check the database");
    }
    String why = "it failed unexpectedly, with " + thrown.getClass().getSimpleName();
    if (!why.equals(lastError)) {
      log.error("Source {} failed", source.name(), thrown);
    }
    return new FetchException(why, "Lull tries again by itself; the log has the details");
  }
}
