package dev.lull.support.http.client;

import dev.lull.support.concurrent.Threads;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Ends an exchange at its timeout, or when it is cancelled, whatever it is doing by then. Socket
 * timeouts would let a server that trickles keep the thread for ever. Only a DNS look-up cannot be
 * cut short.
 */
final class Deadline implements AutoCloseable {

  static final ScheduledExecutorService TIMER = Threads.timer("http timers");

  private final Duration timeout;
  private final Future<?> timer;
  private Runnable abort = () -> {};
  private boolean ended;

  Deadline(Duration timeout) {
    this.timeout = timeout;
    this.timer = TIMER.schedule(this::end, timeout.toNanos(), TimeUnit.NANOSECONDS);
  }

  /** Sets the action that aborts the next step, and runs it at once if the deadline has passed. */
  synchronized void guard(Runnable abortStep) {
    abort = abortStep;
    if (ended) {
      abortStep.run();
    }
  }

  synchronized void end() {
    ended = true;
    abort.run();
  }

  synchronized boolean hasEnded() {
    return ended;
  }

  String within() {
    return "within " + Times.format(timeout);
  }

  @Override
  public void close() {
    timer.cancel(false);
  }
}
