package dev.lull.engine.history;

import dev.lull.support.database.Row;
import java.time.Instant;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A window's id, which is its key's id with the low 64 bits XORed with the window's serial. It
 * never names a later window of the key, and its high 64 bits find the row through the primary key.
 */
public final class WindowId {

  /** A condition on {@code pending_events} that takes {@link #arguments}. */
  public static final String MATCHES =
      "id BETWEEN ? AND ? AND serial = ? # ('x' || right(replace(id::text, '-', ''), 16))::bit(64)::bigint";

  private static final int RANDOM_BITS = 10;

  private WindowId() {}

  public static UUID of(UUID keyId, long serial) {
    return new UUID(keyId.getMostSignificantBits(), keyId.getLeastSignificantBits() ^ serial);
  }

  /** Serials rise with time: no window that opened before this has one as high. */
  public static long firstSerialAt(Instant time) {
    return (time.getEpochSecond() * 1_000_000 + time.getNano() / 1000) << RANDOM_BITS;
  }

  /** The random part tells apart windows that two nodes open in one microsecond. */
  public static long nextSerial(Instant now, long previous) {
    return Math.max(
        previous + 1, firstSerialAt(now) | ThreadLocalRandom.current().nextInt(1 << RANDOM_BITS));
  }

  /** The id of the window in a row of {@code pending_events}. */
  public static UUID of(Row row) {
    return of(row.uuid("id"), row.number("serial"));
  }

  public static Object[] arguments(UUID window) {
    return new Object[] {lowestKey(window), highestKey(window), window.getLeastSignificantBits()};
  }

  public static UUID lowestKey(UUID window) {
    return new UUID(window.getMostSignificantBits(), 0);
  }

  public static UUID highestKey(UUID window) {
    return new UUID(window.getMostSignificantBits(), -1);
  }
}
