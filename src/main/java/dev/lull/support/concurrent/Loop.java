package dev.lull.support.concurrent;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A thread, or several, that call one step again and again, and sleep for as long as it says. */
public final class Loop implements AutoCloseable {

  private static final Logger log = LoggerFactory.getLogger(Loop.class);
  private static final Duration AFTER_FAILURE = Duration.ofMillis(500);
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(10);

  private final Supplier<Duration> step;
  private final String name;
  private final List<Thread> threads;
  private final Semaphore wakeUps = new Semaphore(0);
  private volatile boolean stopped;
  private volatile long failedAt;
  private final AtomicBoolean failing = new AtomicBoolean();

  /** A failure that needs no stack trace, because its cause is outside the program. */
  public interface Expected {}

  public Loop(String name, Supplier<Duration> step) {
    this(name, 1, step);
  }

  public Loop(String name, int threads, Supplier<Duration> step) {
    this.name = name;
    this.step = step;
    ThreadFactory factory = Threads.named(name);
    this.threads = Stream.generate(() -> factory.newThread(this::run)).limit(threads).toList();
  }

  public Loop start() {
    threads.forEach(Thread::start);
    return this;
  }

  /** Ends one thread's present sleep, or skips the next. */
  public void wake() {
    if (wakeUps.availablePermits() == 0) {
      wakeUps.release();
    }
  }

  /** Lets the present step finish. */
  @Override
  public void close() {
    stopped = true;
    wake();
    try {
      for (Thread thread : threads) {
        thread.join(STOP_TIMEOUT.toMillis());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() {
    try {
      while (!stopped) {
        if (wakeUps.tryAcquire(attempt().toNanos(), TimeUnit.NANOSECONDS)) {
          wakeUps.drainPermits();
        }
      }
      // The next thread is to stop as well.
      wake();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private Duration attempt() {
    try {
      Duration sleep = step.get();
      // A step that had nothing to do, right after one that failed, is no sign of health.
      if (failing.get()
          && System.nanoTime() - failedAt >= AFTER_FAILURE.toNanos()
          && failing.getAndSet(false)) {
        log.info("{} works again", name);
      }
      return sleep;
    } catch (RuntimeException | VirtualMachineError e) {
      failedAt = System.nanoTime();
      boolean isNews = !failing.getAndSet(true);
      if (isNews && e instanceof Expected) {
        log.warn("{} is waiting: {}", name, e.getMessage());
      } else if (isNews) {
        log.error("{} failed, and will try again", name, e);
      }
      return AFTER_FAILURE;
    }
  }
}
