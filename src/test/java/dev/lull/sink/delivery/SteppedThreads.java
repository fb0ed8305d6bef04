package dev.lull.sink.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.concurrent.Threads;
import dev.lull.support.database.DatabaseException;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Runs sinks' jobs and attempts one at a time, by a clock that the test moves. */
final class SteppedThreads implements SinkThreads {

  private final InstantSource clock;
  private final List<Stepped> jobs = new ArrayList<>();
  private final Queue<Runnable> unstarted = new ArrayDeque<>();
  private final List<Sleeper> sleepers = new ArrayList<>();
  private final Semaphore yielded = new Semaphore(0);

  private final class Stepped implements Job {
    final Supplier<Duration> step;
    final boolean polls;
    Instant dueAt = Instant.MAX;

    Stepped(Supplier<Duration> step, boolean polls) {
      this.step = step;
      this.polls = polls;
      jobs.add(this);
    }

    @Override
    public void wake() {
      dueAt = Instant.MIN;
    }

    @Override
    public void close() {
      jobs.remove(this);
    }

    void run() {
      dueAt = Instant.MAX;
      Duration sleep;
      try {
        sleep = step.get();
      } catch (DatabaseException e) {
        failures.add(e);
        sleep = Duration.ofMillis(500);
      }
      // Hours of polls would only slow a timeline down.
      if (!polls || sleep.isZero()) {
        dueAt = Times.earlier(dueAt, clock.instant().plus(sleep));
      }
    }
  }

  private static final class Sleeper {
    final Semaphore awake = new Semaphore(0);
    volatile Instant until;
  }

  final List<DatabaseException> failures = new ArrayList<>();

  SteppedThreads(InstantSource clock) {
    this.clock = clock;
  }

  @Override
  public Job job(String name, Supplier<Duration> step) {
    return new Stepped(step, false);
  }

  @Override
  public Job watch(String name, Supplier<Duration> step) {
    return new Stepped(step, true);
  }

  @Override
  public Job timer(String name, Supplier<Duration> step) {
    return new Stepped(step, false);
  }

  @Override
  public void send(Runnable attempt) {
    unstarted.add(attempt);
  }

  /**
   * For a transport: lets the timeline go on until a time has passed or the attempt is cancelled.
   */
  void sleep(Duration time, Outgoing outgoing) {
    Sleeper sleeper = new Sleeper();
    sleeper.until = clock.instant().plus(time);
    outgoing.onCancel(() -> sleeper.until = Instant.MIN);
    sleepers.add(sleeper);
    yielded.release();
    sleeper.awake.acquireUninterruptibly();
  }

  void poll() {
    jobs.stream().filter(job -> job.polls).forEach(Stepped::wake);
  }

  /** Runs all that is due now, and returns when the next thing is. */
  Instant runDue() {
    for (int steps = 0; runOne(); steps++) {
      assertThat(steps).as("steps while no time passes").isLessThan(20_000);
    }
    return Stream.concat(
            jobs.stream().map(job -> job.dueAt), sleepers.stream().map(sleeper -> sleeper.until))
        .reduce(Instant.MAX, Times::earlier);
  }

  private boolean runOne() {
    Runnable attempt = unstarted.poll();
    if (attempt != null) {
      Threads.named("attempt")
          .newThread(
              () -> {
                try {
                  attempt.run();
                } finally {
                  yielded.release();
                }
              })
          .start();
      yielded.acquireUninterruptibly();
      return true;
    }
    Instant now = clock.instant();
    for (Sleeper sleeper : sleepers) {
      if (!sleeper.until.isAfter(now)) {
        sleepers.remove(sleeper);
        sleeper.awake.release();
        yielded.acquireUninterruptibly();
        return true;
      }
    }
    Optional<Stepped> due = jobs.stream().filter(job -> !job.dueAt.isAfter(now)).findFirst();
    due.ifPresent(Stepped::run);
    return due.isPresent();
  }
}
