package dev.lull.delivery.push;

import dev.lull.concurrent.MemoryBudget;

/**
 * What one sink has of the memory budget, for the characters that it has in hand and is about to
 * read. What it has beyond the last grant is a share of its own, so that a small read counts as
 * small, however much was read ahead while there was room.
 */
final class OutboxMemory {

  static final long SMALLEST_READ = 16 << 10;

  private static final long LARGEST_READ = 2 << 20;
  private static final long BYTES_PER_CHAR = 2;

  private final MemoryBudget.Share main;
  private final MemoryBudget.Share beyond;
  private long granted;

  OutboxMemory(MemoryBudget budget) {
    this.main = budget.share();
    this.beyond = budget.share();
  }

  /** Returns whether it now has room for this many in all. */
  boolean reserve(long chars) {
    if (!main.tryResize(BYTES_PER_CHAR * chars)) {
      return false;
    }
    granted = chars;
    beyond.force(0);
    return true;
  }

  /** How many a read may bring beside those in hand, which is 0 if there is no room. */
  long reserveRead(long inHand) {
    for (long chars = LARGEST_READ; chars >= SMALLEST_READ; chars /= 4) {
      if (reserve(inHand + chars)) {
        return chars;
      }
    }
    return 0;
  }

  /** The same for a read that must not wait until what was read ahead has been sent. */
  long reserveSmallRead(long inHand) {
    return reserveBeyond(inHand + SMALLEST_READ) ? SMALLEST_READ : 0;
  }

  /** Whether it now has room for this many in all, with no more than the last grant lacks. */
  boolean reserveBeyond(long chars) {
    return chars <= granted || beyond.tryResize(BYTES_PER_CHAR * (chars - granted));
  }

  /** Holds exactly what is in hand, whether that is less than was reserved or more. */
  void keep(long inHand) {
    granted = Math.min(granted, inHand);
    beyond.force(BYTES_PER_CHAR * (inHand - granted));
    main.force(BYTES_PER_CHAR * granted);
  }
}
