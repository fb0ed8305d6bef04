package dev.lull.source.fetch;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Lends a {@link FetchJob} a thread whenever it is due, and stops it. */
final class Runner {

  private static final Duration NEVER = Duration.ofDays(1);

  final FetchJob run;

  private final Executor threads;
  private final Runnable onRest;
  private long dueAt = System.nanoTime();
  private boolean busy;
  private boolean stopped;
  private boolean ended;
  private @Nullable Thread worker;

  /** {@code onRest} is called when the run has given its thread back. */
  Runner(FetchJob run, Executor threads, Runnable onRest) {
    this.run = run;
    this.threads = threads;
    this.onRest = onRest;
  }

  /** Returns how long there is no need to ask again. */
  synchronized Duration startIfDue() {
    if (busy || stopped) {
      return NEVER;
    }
    long wait = dueAt - System.nanoTime();
    if (wait > 0 && !run.isAskedToPoll()) {
      return Duration.ofNanos(wait);
    }
    start();
    return NEVER;
  }

  /** Does not wait, since closing a connection may take a while. */
  synchronized void stop() {
    if (stopped) {
      return;
    }
    stopped = true;
    run.cancel();
    if (worker != null) {
      worker.interrupt();
    } else if (!busy) {
      start();
    }
  }

  synchronized boolean hasEnded() {
    return ended;
  }

  synchronized void awaitEnd(long deadline) {
    try {
      while (!ended && deadline - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void start() {
    busy = true;
    threads.execute(this::work);
  }

  private void work() {
    Duration pause = Duration.ZERO;
    while (goesOn(pause)) {
      pause = run.step();
    }
    onRest.run();
  }

  /** Between steps: keeps the thread, gives it back until the next is due, or ends the run. */
  private boolean goesOn(Duration pause) {
    synchronized (this) {
      worker = !stopped && pause.isZero() ? Thread.currentThread() : null;
      if (!stopped) {
        dueAt = System.nanoTime() + pause.toNanos();
        busy = pause.isZero();
        return busy;
      }
    }
    // The interrupt was meant for the step, and closing may have to wait for a server.
    Thread.interrupted();
    run.closeSession();
    synchronized (this) {
      ended = true;
      notifyAll();
    }
    return false;
  }
}
