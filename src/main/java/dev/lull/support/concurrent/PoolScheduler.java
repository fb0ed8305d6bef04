package dev.lull.support.concurrent;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** A scheduler on real threads and the real clock. */
record PoolScheduler(Executor threads) implements Scheduler {

  /** This thread never ends, so alarms still ring while the system can start no more threads. */
  private static final ScheduledThreadPoolExecutor ALARMS =
      new ScheduledThreadPoolExecutor(1, Threads.named("alarms"));

  static {
    ALARMS.setRemoveOnCancelPolicy(true);
    ALARMS.prestartCoreThread();
  }

  @Override
  public void execute(Runnable task) {
    threads.execute(task);
  }

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public Future<?> alarm(Duration delay, Runnable task) {
    return ALARMS.schedule(task, delay.toNanos(), TimeUnit.NANOSECONDS);
  }
}
