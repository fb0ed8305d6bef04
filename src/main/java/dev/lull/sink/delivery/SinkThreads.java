package dev.lull.sink.delivery;

import dev.lull.support.concurrent.Loop;
import dev.lull.support.concurrent.Scheduler;
import dev.lull.support.concurrent.Threads;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/**
 * The threads that all sinks share, so that an idle sink has none. Tests step them by hand.
 *
 * @param workers for each sink's own loop, which may wait for the database
 * @param pollers for the loops that serve all sinks, and so must not queue behind a busy one
 * @param timers for loops that never block
 * @param senders for attempts, which may keep a thread for a long time
 */
public record SinkThreads(
    Scheduler workers, Scheduler pollers, Scheduler timers, Executor senders) {

  /** Each worker holds at most one connection to the database. */
  private static final int WORKERS = 8;

  static SinkThreads real() {
    return new SinkThreads(
        Scheduler.pool("sinks", WORKERS),
        Scheduler.pool("polling sinks", 2),
        Scheduler.pool("sink timers", 1),
        Executors.newCachedThreadPool(Threads.named("sending")));
  }

  /** A sink's own loop. */
  public Loop job(String name, Supplier<Duration> step) {
    return new Loop(name, workers, step);
  }
}
