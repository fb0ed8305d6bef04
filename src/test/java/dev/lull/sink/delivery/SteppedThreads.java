package dev.lull.sink.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.concurrent.SteppedScheduler;
import dev.lull.support.concurrent.Threads;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Semaphore;

/** Runs sinks' loops and attempts one at a time, by a clock that the test moves. */
final class SteppedThreads {

  private final InstantSource clock;
  private final SteppedScheduler loops;
  private final SteppedScheduler watchers;
  private final Queue<Runnable> unstarted = new ArrayDeque<>();
  private final List<Sleeper> sleepers = new ArrayList<>();
  private final Semaphore yielded = new Semaphore(0);

  /** Hours of polls would slow a timeline down, so the watchers' clock moves only on request. */
  private Instant watchersTime = Instant.EPOCH;

  /** So many of the next attempts get no thread. */
  int threadsToRefuse;

  private static final class Sleeper {
    final Semaphore awake = new Semaphore(0);
    volatile Instant until;
  }

  SteppedThreads(InstantSource clock) {
    this.clock = clock;
    this.loops = new SteppedScheduler(clock);
    this.watchers = new SteppedScheduler(() -> watchersTime);
  }

  SinkThreads forSinks() {
    return new SinkThreads(loops, watchers, loops, this::send);
  }

  /** Blocks a transport until a time has passed on the timeline, or its attempt is cancelled. */
  void sleep(Duration time, Outgoing outgoing) {
    Sleeper sleeper = new Sleeper();
    sleeper.until = clock.instant().plus(time);
    outgoing.onCancel(() -> sleeper.until = Instant.MIN);
    sleepers.add(sleeper);
    yielded.release();
    sleeper.awake.acquireUninterruptibly();
  }

  /** Makes the loops that poll the database due. */
  void poll() {
    watchersTime = watchersTime.plusSeconds(10);
  }

  /** Runs all that is due now, and returns when the next thing is. */
  Instant runDue() {
    for (int steps = 0; runOne(); steps++) {
      assertThat(steps).as("steps while no time passes").isLessThan(20_000);
    }
    return sleepers.stream()
        .map(sleeper -> sleeper.until)
        .reduce(loops.nextAlarm(), Times::earlier);
  }

  private void send(Runnable attempt) {
    if (threadsToRefuse > 0) {
      threadsToRefuse--;
      throw new OutOfMemoryError("unable to create native thread");
    }
    unstarted.add(attempt);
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
    return watchers.runOne() || loops.runOne();
  }
}
