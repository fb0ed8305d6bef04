package dev.lull.sink.delivery;

import dev.lull.support.concurrent.Loop;
import dev.lull.support.concurrent.Threads;
import dev.lull.support.concurrent.Throttle;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The threads of a running gateway's sinks. They end by themselves when there is nothing to do. */
final class SharedThreads implements SinkThreads {

  private static final Logger log = LoggerFactory.getLogger(SharedThreads.class);

  /** Each holds at most one connection to the database. */
  private static final int WORKERS = 8;

  private static final Duration AFTER_FAILURE = Duration.ofMillis(500);
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(10);

  private final Executor workers = Threads.pool("sinks", WORKERS);
  private final Executor senders = Executors.newCachedThreadPool(Threads.named("sending"));
  private final ScheduledExecutorService alarms = Threads.timer("sink timers");
  private final Throttle warnings = new Throttle(Duration.ofSeconds(30));

  @Override
  public Job job(String name, Supplier<Duration> step) {
    return new PooledJob(name, step, workers);
  }

  @Override
  public Job watch(String name, Supplier<Duration> step) {
    return new PooledJob(name, step, Threads.pool(name, 1));
  }

  @Override
  public Job timer(String name, Supplier<Duration> step) {
    return new PooledJob(name, step, alarms);
  }

  @Override
  public void send(Runnable attempt) {
    senders.execute(attempt);
  }

  private final class PooledJob implements Job {
    private final String name;
    private final Supplier<Duration> step;
    private final Executor executor;
    private final Lock stepping = new ReentrantLock();
    private volatile boolean closed;
    private boolean busy;
    private boolean wokenMeanwhile;
    private boolean failing;
    private @Nullable ScheduledFuture<?> alarm;

    PooledJob(String name, Supplier<Duration> step, Executor executor) {
      this.name = name;
      this.step = step;
      this.executor = executor;
    }

    @Override
    public synchronized void wake() {
      wokenMeanwhile = true;
      if (!busy && !closed) {
        busy = true;
        executor.execute(this::run);
      }
    }

    @Override
    public void close() {
      closed = true;
      try {
        if (stepping.tryLock(STOP_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
          stepping.unlock();
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      sleep(Duration.ZERO);
    }

    private void run() {
      synchronized (this) {
        wokenMeanwhile = false;
      }
      stepping.lock();
      try {
        sleep(closed ? Duration.ZERO : attempt());
      } finally {
        stepping.unlock();
      }
    }

    private synchronized void sleep(Duration time) {
      busy = false;
      // An alarm that rings too early only costs a step with nothing to do, so most are kept.
      if (alarm != null
          && (closed
              || alarm.getDelay(TimeUnit.NANOSECONDS) <= 0
              || alarm.getDelay(TimeUnit.NANOSECONDS) > time.toNanos())) {
        alarm.cancel(false);
        alarm = null;
      }
      if (closed || time.isZero() || (wokenMeanwhile && !failing)) {
        wake();
      } else if (alarm == null) {
        alarm = alarms.schedule(this::wake, time.toNanos(), TimeUnit.NANOSECONDS);
      }
    }

    private Duration attempt() {
      try {
        Duration sleep = step.get();
        failing = false;
        return sleep;
      } catch (RuntimeException | VirtualMachineError e) {
        if (!failing && !(e instanceof Loop.Expected)) {
          log.error("{} failed, and will try again", name, e);
        } else if (!failing && warnings.allows()) {
          log.warn("{} is waiting: {}", name, e.getMessage());
        }
        failing = true;
        return AFTER_FAILURE;
      }
    }
  }
}
