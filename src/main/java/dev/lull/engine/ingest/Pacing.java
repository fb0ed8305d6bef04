package dev.lull.engine.ingest;

import java.time.Duration;
import java.util.Arrays;

/**
 * Says when a small turn may start beside another. Overlap hides the network, and nothing else:
 * turns that come faster than the database commits them only queue for its lock, each with fewer
 * events. So they are spaced by the time that one takes there, and do not overlap where that is
 * most of a turn, as with a near database or a slow disk.
 */
final class Pacing {

  private static final Duration NEVER = Duration.ofMinutes(1);

  /** Closer turns cost more work than they save waiting. */
  private static final Duration LEAST_SPACING = Duration.ofNanos(500_000);

  private final Quickest turn = new Quickest(256);
  private final Quickest roundTrip = new Quickest(128);
  private long startedAt;

  /** The least of the last few times. The others have also waited for a core or a lock. */
  private static final class Quickest {
    private final long[] nanos;
    private int count;
    private long least;

    Quickest(int among) {
      this.nanos = new long[among];
    }

    void add(long time) {
      nanos[count] = time;
      count = (count + 1) % nanos.length;
      least =
          count == 0
              ? Arrays.stream(nanos).min().orElseThrow()
              : least == 0 ? time : Math.min(least, time);
    }
  }

  void started(long nanoTime) {
    startedAt = nanoTime;
  }

  void turnTook(long nanos) {
    turn.add(nanos);
  }

  void roundTripTook(long nanos) {
    roundTrip.add(nanos);
  }

  Duration untilNext(long nanoTime) {
    long inDatabase = turn.least - roundTrip.least;
    if (roundTrip.least < Math.max(LEAST_SPACING.toNanos(), inDatabase * 2 / 3)) {
      return NEVER;
    }
    long spacing = Math.max(inDatabase, LEAST_SPACING.toNanos());
    return Duration.ofNanos(Math.max(0, startedAt + spacing - nanoTime));
  }
}
