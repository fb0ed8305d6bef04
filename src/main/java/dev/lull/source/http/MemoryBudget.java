package dev.lull.source.http;

import java.util.concurrent.atomic.AtomicLong;

/** The share of the heap that requests may fill. */
final class MemoryBudget {

  private static final long LARGE = 256 << 10;

  private final long limit;
  private final AtomicLong used = new AtomicLong();

  MemoryBudget(long limit) {
    this.limit = limit;
  }

  /** Small requests may go on where large ones must wait. */
  boolean tryReserve(long bytes, long total) {
    if (used.addAndGet(bytes) > (total > LARGE ? limit : 2 * limit)) {
      release(bytes);
      return false;
    }
    return true;
  }

  void release(long bytes) {
    used.addAndGet(-bytes);
  }
}
