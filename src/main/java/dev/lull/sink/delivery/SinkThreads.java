package dev.lull.sink.delivery;

import java.time.Duration;
import java.util.function.Supplier;

/**
 * Where sinks do their work. They share threads, so an idle one has none; tests step them by hand.
 */
public interface SinkThreads {

  Duration UNTIL_WOKEN = Duration.ofDays(1);

  /** A step that runs again and again, never twice at once, and sleeps for as long as it says. */
  interface Job extends AutoCloseable {

    /** Ends the present sleep, or skips the next. A job first runs when it is first woken. */
    void wake();

    /** Lets the present step finish. */
    @Override
    void close();
  }

  /** For a step that may wait for the database. */
  Job job(String name, Supplier<Duration> step);

  /** For one that serves all sinks, and must not have to wait for a busy one. */
  Job watch(String name, Supplier<Duration> step);

  /** For a step that never waits, and must not have to wait for others. */
  Job timer(String name, Supplier<Duration> step);

  /** Runs an attempt, on a thread that it may keep for long. */
  void send(Runnable attempt);
}
