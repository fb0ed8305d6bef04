package dev.lull.source.http;

import dev.lull.http.Problem;
import java.util.concurrent.atomic.AtomicLong;

/** The share of the heap that requests may fill, from their first byte until they are answered. */
final class MemoryBudget {

  /** Requests above this size are shed first. */
  private static final long LARGE = 256 << 10;

  private final long limit;
  private final AtomicLong used = new AtomicLong();

  MemoryBudget(long limit) {
    this.limit = limit;
  }

  /** What one request holds. */
  final class Share {
    private long held;

    /** Throws a 503 if there is no room. A request that is all but alone always has room. */
    void resize(long bytes) {
      long growth = bytes - held;
      long others = used.addAndGet(growth) - bytes;
      held = bytes;
      // Twice the limit, because one large request that was alone may have taken all of it.
      long allowed = bytes > LARGE ? limit : 2 * limit;
      if (growth > 0 && others + bytes > allowed && others > limit / 8) {
        release();
        throw Problem.overloaded();
      }
    }

    void release() {
      used.addAndGet(-held);
      held = 0;
    }
  }
}
