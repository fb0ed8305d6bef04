package dev.lull.support.concurrent;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class LoopTest {

  private Instant now = Instant.EPOCH;
  private boolean hasThreads = true;
  private final List<Long> steps = new ArrayList<>();
  private final SteppedScheduler scheduler =
      new SteppedScheduler(() -> now) {
        @Override
        public void execute(Runnable task) {
          if (!hasThreads) {
            throw new OutOfMemoryError("unable to create native thread");
          }
          super.execute(task);
        }
      };

  @Test
  void eachSleepCountsFromTheLastStepEvenIfThatWasWoken() {
    Loop loop = loop(() -> ofSeconds(10));
    loop.wake();
    until(1);
    loop.start();
    until(4);
    loop.wake();
    loop.wake();
    until(25);
    loop.close();
    until(60);

    assertThat(steps).containsExactly(1L, 4L, 4L + 10, 4L + 20);
  }

  @Test
  void aLoopThatGotNoThreadTriesAgain() {
    hasThreads = false;
    loop(() -> Loop.UNTIL_WOKEN).start();
    until(3);
    hasThreads = true;
    until(9);

    assertThat(steps).containsExactly(4L);
  }

  @Test
  void cancellingInterruptsTheStepAndNotWhatFollowsIt() {
    Semaphore entered = new Semaphore(0);
    Loop loop =
        new Loop(
            "test",
            () -> {
              entered.release();
              while (!Thread.currentThread().isInterrupted()) {
                Thread.onSpinWait();
              }
              return Duration.ZERO;
            });
    loop.start();
    entered.acquireUninterruptibly();

    CompletableFuture<Boolean> interrupted = loop.cancel().thenApply(ended -> Thread.interrupted());

    assertThat(interrupted.join()).isFalse();
    assertThat(entered.availablePermits()).isZero();
  }

  private Loop loop(Supplier<Duration> step) {
    return new Loop(
        "test",
        scheduler,
        () -> {
          steps.add(now.getEpochSecond());
          return step.get();
        });
  }

  private void until(int second) {
    while (true) {
      if (!scheduler.runOne()) {
        if (now.getEpochSecond() == second) {
          return;
        }
        now = now.plusSeconds(1);
      }
    }
  }
}
