package dev.lull.rules.watch;

import dev.lull.rules.time.Micros;
import dev.lull.rules.time.RecentTimes;
import dev.lull.support.text.Times;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What a watch knows of one key. A store needs only its {@link #deadline} and its {@link #toBytes
 * bytes}; the other fields are for showing it to people.
 *
 * @param count how many events the key has had or, under a threshold, how many led up to now
 * @param firstSeenAt the time of the first of them; null for an expected key that has had none
 * @param firedAt when the key fired; null while it waits
 * @param recent under a threshold, the times of the events in the span
 */
public record WatchState(
    long count,
    @Nullable Instant firstSeenAt,
    @Nullable Instant lastSeenAt,
    @Nullable Instant firedAt,
    WatchTimer timer,
    RecentTimes recent) {

  static final WatchState NEW =
      new WatchState(0, null, null, null, WatchTimer.NONE, RecentTimes.NONE);

  private static final byte FORMAT = 1;
  private static final int FIXED_FIELDS = 9;
  private static final long ABSENT = Long.MIN_VALUE;

  public boolean isFired() {
    return firedAt != null;
  }

  /** When something next happens to the key if no event comes, on the gateway's clock. */
  public @Nullable Instant deadline() {
    Instant next = earlier(timer.firesAt(), timer.lapsesAt());
    return isFired() ? earlier(next, timer.forgetAt()) : next;
  }

  /** The state after an outage that ended at {@code end}, during which no event could come. */
  public WatchState afterOutage(Duration length, Instant end) {
    return isFired() ? this : with(timer.afterOutage(length, end));
  }

  /** The state after the gateway's clock was set by this much, so that no wait changes. */
  public WatchState afterClockStep(Duration step) {
    return with(timer.shifted(step));
  }

  public byte[] toBytes() {
    ByteBuffer out = ByteBuffer.allocate(1 + Long.BYTES * (FIXED_FIELDS + recent.size()));
    out.put(FORMAT)
        .putLong(count)
        .putLong(micros(firstSeenAt))
        .putLong(micros(lastSeenAt))
        .putLong(micros(firedAt))
        .putLong(micros(timer.firesAt()))
        .putLong(micros(timer.lapsesAt()))
        .putLong(micros(timer.forgetAt()))
        .putLong(TimeUnit.MICROSECONDS.convert(timer.window()))
        .putLong(timer.restarts())
        .asLongBuffer()
        .put(recent.toMicros());
    return out.array();
  }

  public static WatchState fromBytes(byte[] bytes) {
    if (bytes[0] != FORMAT) {
      throw new IllegalArgumentException("a newer release of Lull has stored this watched key");
    }
    LongBuffer in = ByteBuffer.wrap(bytes, 1, bytes.length - 1).asLongBuffer();
    return new WatchState(
        in.get(),
        instant(in.get()),
        instant(in.get()),
        instant(in.get()),
        new WatchTimer(
            instant(in.get()),
            instant(in.get()),
            instant(in.get()),
            Duration.of(in.get(), ChronoUnit.MICROS),
            (int) in.get()),
        rest(in));
  }

  /** Counts an event that happened at this time. */
  WatchState counting(Instant time) {
    return new WatchState(
        count + 1,
        earlier(firstSeenAt, time),
        lastSeenAt == null ? time : Times.later(lastSeenAt, time),
        firedAt,
        timer,
        recent);
  }

  /** The key as fired since this time or, with null, as waiting. */
  WatchState firedSince(@Nullable Instant time) {
    return new WatchState(count, firstSeenAt, lastSeenAt, time, timer, recent);
  }

  WatchState with(WatchTimer other) {
    return new WatchState(count, firstSeenAt, lastSeenAt, firedAt, other, recent);
  }

  private static @Nullable Instant earlier(@Nullable Instant a, @Nullable Instant b) {
    return a == null ? b : b == null ? a : Times.earlier(a, b);
  }

  private static long micros(@Nullable Instant time) {
    return time == null ? ABSENT : Micros.of(time);
  }

  private static @Nullable Instant instant(long micros) {
    return micros == ABSENT ? null : Micros.toInstant(micros);
  }

  private static RecentTimes rest(LongBuffer in) {
    long[] times = new long[in.remaining()];
    in.get(times);
    return RecentTimes.ofMicros(times);
  }
}
