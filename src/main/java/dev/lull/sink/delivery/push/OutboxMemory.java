package dev.lull.sink.delivery.push;

import dev.lull.support.concurrent.MemoryBudget;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What one sink has of the memory budget, for the characters that it has in hand and is about to
 * read. What it has beyond the last grant is a share of its own, so that a small read counts as
 * small, however much was read ahead while there was room.
 */
final class OutboxMemory {

  static final long SMALLEST_READ = 16 << 10;

  private static final long LARGEST_READ = 2 << 20;
  private static final long BYTES_PER_CHAR = 2;

  private final MemoryBudget budget;
  private final MemoryBudget.Share main;
  private final MemoryBudget.Share beyond;
  private long granted;
  private @Nullable Turn turn;

  /**
   * A place in the budget's queue. Those behind it wait, so it ends if it is not served or not
   * used.
   */
  private static final class Turn {
    private static final long WAIT_SECONDS = 30;
    private static final long USE_SECONDS = 5;

    final long chars;
    private final MemoryBudget.Share share;
    private final CompletableFuture<Void> served;
    private volatile boolean ended;

    Turn(MemoryBudget budget, long chars) {
      this.chars = chars;
      this.share = budget.share();
      this.served = share.resize(BYTES_PER_CHAR * chars).orTimeout(WAIT_SECONDS, TimeUnit.SECONDS);
      var unused =
          served.whenComplete(
              (done, late) ->
                  CompletableFuture.delayedExecutor(
                          late == null ? USE_SECONDS : 0, TimeUnit.SECONDS, Runnable::run)
                      .execute(this::end));
    }

    boolean hasCome() {
      return !ended && served.isDone() && !served.isCompletedExceptionally();
    }

    void end() {
      ended = true;
      share.close();
    }
  }

  OutboxMemory(MemoryBudget budget) {
    this.budget = budget;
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

  /**
   * Returns whether it now has room for this many in all, of which a read has brought the {@code
   * last} whatever was reserved.
   */
  boolean reserveFound(long chars, long last) {
    // A much smaller run is not the one that has waited.
    if (turn != null && turn.hasCome() && last <= turn.chars && last > turn.chars / 2) {
      granted += last;
      main.force(BYTES_PER_CHAR * granted);
      turn.end();
      return true;
    }
    return reserveBeyond(chars) || reserve(chars);
  }

  /**
   * Queues for what {@link #reserveFound} had no room for, and returns whether its turn has come.
   */
  boolean queueFor(long last) {
    if (turn == null || turn.ended || turn.chars < last) {
      endTurn();
      turn = new Turn(budget, last);
    }
    return turn.hasCome();
  }

  /** Holds exactly what is in hand, whether that is less than was reserved or more. */
  void keep(long inHand) {
    granted = Math.min(granted, inHand);
    beyond.force(BYTES_PER_CHAR * (inHand - granted));
    main.force(BYTES_PER_CHAR * granted);
  }

  void close() {
    endTurn();
    keep(0);
  }

  private void endTurn() {
    Optional.ofNullable(turn).ifPresent(Turn::end);
  }

  private boolean reserveBeyond(long chars) {
    return chars <= granted || beyond.tryResize(BYTES_PER_CHAR * (chars - granted));
  }
}
