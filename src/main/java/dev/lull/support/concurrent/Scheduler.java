package dev.lull.support.concurrent;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** The threads and the clock that a {@link Loop} runs on. A test supplies one that it steps. */
public interface Scheduler extends Executor {

  /** The present time, as {@link System#nanoTime} counts it. */
  long nanoTime();

  /** Runs a task after a delay. The task must not block, since all alarms share one thread. */
  Future<?> alarm(Duration delay, Runnable task);

  /** A scheduler with up to this many threads, which end when they have been idle for a while. */
  static Scheduler pool(String name, int threads) {
    return new PoolScheduler(Threads.pool(name, threads));
  }

  /** A scheduler for steps that may block for long. It starts a thread whenever none is idle. */
  static Scheduler unbounded(String name) {
    return new PoolScheduler(Executors.newCachedThreadPool(Threads.named(name)));
  }
}
