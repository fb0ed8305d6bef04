package dev.lull.support.concurrent;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Calls one step again and again. The step returns how long to sleep before the next, and a loop
 * holds no thread while it sleeps. A step that throws is tried again half a second later.
 */
public final class Loop implements AutoCloseable {

  /** What a step returns when it has nothing to do until someone calls {@link #wake}. */
  public static final Duration UNTIL_WOKEN = Duration.ofDays(1);

  private static final Logger log = LoggerFactory.getLogger(Loop.class);
  private static final Duration AFTER_FAILURE = Duration.ofMillis(500);
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(10);

  private final String name;
  private final Scheduler scheduler;
  private final int parallelism;
  private final Supplier<Duration> step;
  private final CompletableFuture<Void> ended = new CompletableFuture<>();

  /** The threads that are inside a step. */
  private final List<Thread> stepping = new ArrayList<>(1);

  /** How many steps have been handed to the scheduler and have not ended. */
  private int submitted;

  private boolean started;
  private boolean stopped;
  private boolean logsRecovery;

  /** Whether the loop was woken while it could not start another step. */
  private boolean woken;

  /** When the present sleep ends, if the loop is asleep. */
  private @Nullable Long dueAt;

  private @Nullable Alarm alarm;

  /** When the last step failed, until that series of failures has ended. */
  private @Nullable Long failedAt;

  private record Alarm(long at, Future<?> task) {}

  /** A failure that needs no stack trace, because its cause is outside the program. */
  public interface Expected {}

  /** A loop with a thread to itself. */
  public Loop(String name, Supplier<Duration> step) {
    this(name, Scheduler.pool(name, 1), step);
  }

  /**
   * A loop that runs up to this many steps at once. Each {@link #wake} starts one. A step that is
   * due at once stays on its thread, and so on that thread's database connection: taking turns
   * among threads costs ingest a fifth of its rate.
   */
  public Loop(String name, int parallelism, Supplier<Duration> step) {
    this(name, Scheduler.unbounded(name), parallelism, step);
  }

  /** A loop that shares threads with others. After each step it queues behind them. */
  public Loop(String name, Scheduler scheduler, Supplier<Duration> step) {
    this(name, scheduler, 1, step);
  }

  private Loop(String name, Scheduler scheduler, int parallelism, Supplier<Duration> step) {
    this.name = name;
    this.scheduler = scheduler;
    this.parallelism = parallelism;
    this.step = step;
  }

  /**
   * Has the loop log that it works again after a failure. This is only for a loop whose every step
   * does its work, since a step that has nothing to do succeeds during an outage too.
   */
  public synchronized Loop loggingRecovery() {
    logsRecovery = true;
    return this;
  }

  /** Runs the first step. Until then, {@link #wake} does nothing. */
  public synchronized Loop start() {
    started = true;
    wake();
    return this;
  }

  /** Ends the present sleep, or skips the next one. */
  public synchronized void wake() {
    if (!started || stopped) {
      return;
    }
    if (submitted == parallelism) {
      woken = true;
      return;
    }
    try {
      scheduler.execute(this::run);
      submitted++;
    } catch (OutOfMemoryError | RejectedExecutionException noThread) {
      noteFailure(noThread);
      sleep(AFTER_FAILURE);
    }
  }

  /** Starts no more steps. The result completes when the present one has ended. */
  public CompletableFuture<Void> stop() {
    synchronized (this) {
      stopped = true;
      cancelAlarm();
    }
    completeIfEnded();
    return ended;
  }

  /** Does the same as {@link #stop}, and interrupts the present step. */
  public CompletableFuture<Void> cancel() {
    synchronized (this) {
      stopped = true;
      stepping.forEach(Thread::interrupt);
    }
    return stop();
  }

  /** Stops, and waits up to ten seconds for the present step to end. */
  @Override
  public void close() {
    try {
      stop().get(STOP_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException e) {
      log.debug("{} did not stop in time", name);
    }
  }

  private void run() {
    boolean staysOnThread = true;
    while (staysOnThread && enter()) {
      Duration sleep = AFTER_FAILURE;
      boolean failed = true;
      try {
        sleep = step.get();
        failed = false;
      } catch (RuntimeException | VirtualMachineError e) {
        noteFailure(e);
      } finally {
        staysOnThread = leave(sleep, failed);
        completeIfEnded();
      }
    }
  }

  private synchronized boolean enter() {
    woken = false;
    dueAt = null;
    return !stopped && stepping.add(Thread.currentThread());
  }

  /** Returns whether the calling thread is to run the next step. */
  private synchronized boolean leave(Duration sleep, boolean failed) {
    stepping.remove(Thread.currentThread());
    // An interrupt from cancel() was meant for the step, and not for what follows it.
    Thread.interrupted();
    if (!failed) {
      noteSuccess();
    }
    // A step that fails may have woken its own loop, which must not make the loop spin.
    boolean isDue = sleep.isZero() || sleep.isNegative() || (woken && !failed);
    if (isDue && parallelism > 1) {
      return true;
    }
    submitted--;
    if (isDue) {
      wake();
    } else if (!stopped) {
      sleep(sleep);
    }
    return false;
  }

  /** An alarm that is set for an earlier time is kept, since a busy loop sleeps very often. */
  private void sleep(Duration time) {
    long now = scheduler.nanoTime();
    long at = now + time.toNanos();
    if (dueAt == null || at - dueAt < 0) {
      dueAt = at;
    }
    if (alarm == null || at - alarm.at < 0) {
      cancelAlarm();
      alarm = new Alarm(at, scheduler.alarm(time, this::ring));
    }
  }

  private synchronized void ring() {
    cancelAlarm();
    if (dueAt == null || stopped) {
      return;
    }
    long left = dueAt - scheduler.nanoTime();
    dueAt = null;
    if (left > 0) {
      sleep(Duration.ofNanos(left));
    } else {
      wake();
    }
  }

  private void cancelAlarm() {
    if (alarm != null) {
      alarm.task.cancel(false);
      alarm = null;
    }
  }

  private void completeIfEnded() {
    synchronized (this) {
      if (!stopped || !stepping.isEmpty()) {
        return;
      }
    }
    ended.complete(null);
  }

  /** Logs only the first failure of a series. */
  private synchronized void noteFailure(Throwable failure) {
    if (failedAt == null && failure instanceof Expected) {
      log.warn("{} is waiting: {}", name, failure.getMessage());
    } else if (failedAt == null) {
      log.error("{} failed, and will try again", name, failure);
    }
    failedAt = scheduler.nanoTime();
  }

  /** A success right after a failure does not end the series, or each failure would be logged. */
  private void noteSuccess() {
    if (failedAt != null && scheduler.nanoTime() - failedAt >= AFTER_FAILURE.toNanos()) {
      failedAt = null;
      if (logsRecovery) {
        log.info("{} works again", name);
      }
    }
  }
}
