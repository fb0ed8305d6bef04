package dev.lull.window;

import dev.lull.database.Row;
import java.util.UUID;

/**
 * A window's own id: that of its key, with its serial laid over the second half. So it names one
 * window and never a later one, and still finds its row without an index of its own.
 */
public final class WindowId {

  /** A condition on {@code pending_events} that takes {@link #arguments}. */
  public static final String MATCHES =
      "id BETWEEN ? AND ? AND serial = ? # ('x' || right(replace(id::text, '-', ''), 16))::bit(64)::bigint";

  private WindowId() {}

  public static UUID of(UUID keyId, long serial) {
    return new UUID(keyId.getMostSignificantBits(), keyId.getLeastSignificantBits() ^ serial);
  }

  /** Of a row of {@code pending_events}. */
  public static UUID of(Row row) {
    return of(row.uuid("id"), row.number("serial"));
  }

  public static Object[] arguments(UUID window) {
    return new Object[] {lowestKey(window), highestKey(window), window.getLeastSignificantBits()};
  }

  static UUID lowestKey(UUID window) {
    return new UUID(window.getMostSignificantBits(), 0);
  }

  static UUID highestKey(UUID window) {
    return new UUID(window.getMostSignificantBits(), -1);
  }
}
