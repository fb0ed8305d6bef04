package dev.lull.support.concurrent;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** Lets something happen at most once in a while, such as a log line that a sender can provoke. */
public final class Throttle {

  private final long gapNanos;
  private final AtomicLong next = new AtomicLong(System.nanoTime());

  public Throttle(Duration gap) {
    this.gapNanos = gap.toNanos();
  }

  public boolean allows() {
    long now = System.nanoTime();
    long due = next.get();
    return now - due >= 0 && next.compareAndSet(due, now + gapNanos);
  }
}
