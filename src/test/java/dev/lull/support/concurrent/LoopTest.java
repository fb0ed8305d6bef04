package dev.lull.support.concurrent;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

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

  @Test
  void aBusyStepOfAParallelLoopKeepsItsThreadUntilTheLoopStops() {
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    Semaphore stepped = new Semaphore(0);
    Loop loop =
        new Loop(
            "test",
            4,
            () -> {
              threads.add(Thread.currentThread());
              stepped.release();
              return Duration.ZERO;
            });
    loop.start();
    stepped.acquireUninterruptibly(100);

    assertThat(loop.stop()).succeedsWithin(ofSeconds(30));
    assertThat(threads).hasSize(1);
  }

  @Test
  void aStepThatMayHaveBeenIdleIsNotLoggedAsARecovery() {
    assertThat(logOf(loop(this::failAtFirst))).containsExactly("test failed, and will try again");
  }

  @Test
  void aLoopWhoseStepsAllWorkLogsItsRecoveryOnce() {
    assertThat(logOf(loop(this::failAtFirst).loggingRecovery()))
        .containsExactly("test failed, and will try again", "test works again");
  }

  private Duration failAtFirst() {
    if (steps.size() == 1) {
      throw new IllegalStateException("the first step fails");
    }
    return ofSeconds(1);
  }

  private List<String> logOf(Loop loop) {
    Logger logger = (Logger) LoggerFactory.getLogger(Loop.class);
    Level level = logger.getLevel();
    ListAppender<ILoggingEvent> lines = new ListAppender<>();
    lines.start();
    logger.addAppender(lines);
    logger.setLevel(Level.INFO);
    try {
      loop.start();
      until(5);
    } finally {
      logger.setLevel(level);
      logger.detachAppender(lines);
    }
    return lines.list.stream()
        .map(ILoggingEvent::getFormattedMessage)
        .filter(line -> line.startsWith("test "))
        .toList();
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
