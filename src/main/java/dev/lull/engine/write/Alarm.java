package dev.lull.engine.write;

import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;

/** When a loop means to look again. It is woken only for something that comes before that. */
public final class Alarm {

  private static final Duration LONGEST_SLEEP = Duration.ofSeconds(1);

  private final Runnable wake;
  private Instant setFor = Instant.MIN;

  public Alarm(Runnable wake) {
    this.wake = wake;
  }

  /** Returns how long the loop is to sleep. */
  public Duration set(Instant now, Instant until) {
    setFor = Times.earlier(Times.later(until, now), now.plus(LONGEST_SLEEP));
    return Duration.between(now, setFor);
  }

  public void wakeBy(Instant time) {
    if (time.isBefore(setFor)) {
      setFor = Instant.MIN;
      wake.run();
    }
  }
}
