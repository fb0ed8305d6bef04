package dev.lull.rules.time;

import java.time.Instant;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The last few times at which something happened, oldest first, to the microsecond. Immutable. */
public final class RecentTimes {

  public static final RecentTimes NONE = new RecentTimes(new long[0]);

  private final long[] micros;

  private RecentTimes(long[] micros) {
    this.micros = micros;
  }

  /** Reads what {@link #toMicros} gave. */
  public static RecentTimes ofMicros(long... sorted) {
    return new RecentTimes(sorted.clone());
  }

  /** The times as microseconds since 1970. */
  public long[] toMicros() {
    return micros.clone();
  }

  /** Adds a time, which may be older than others, and keeps only the newest {@code limit}. */
  public RecentTimes plus(Instant time, int limit) {
    long added = Micros.of(time);
    int place = countThrough(added);
    long[] all = Arrays.copyOf(micros, micros.length + 1);
    System.arraycopy(micros, place, all, place + 1, micros.length - place);
    all[place] = added;
    return new RecentTimes(all).without(Math.max(0, all.length - limit));
  }

  /** Only the times that are later than this one. */
  public RecentTimes after(Instant time) {
    return without(countThrough(Micros.of(time)));
  }

  public int size() {
    return micros.length;
  }

  public boolean isEmpty() {
    return micros.length == 0;
  }

  public Instant oldest() {
    return Micros.toInstant(micros[0]);
  }

  public Instant newest() {
    return Micros.toInstant(micros[micros.length - 1]);
  }

  /** How many of the times are not later than this one. */
  private int countThrough(long time) {
    if (isEmpty() || micros[micros.length - 1] <= time) {
      return micros.length;
    }
    int count = 0;
    while (micros[count] <= time) {
      count++;
    }
    return count;
  }

  private RecentTimes without(int oldest) {
    return oldest == 0 ? this : new RecentTimes(Arrays.copyOfRange(micros, oldest, micros.length));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RecentTimes times && Arrays.equals(micros, times.micros);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(micros);
  }
}
