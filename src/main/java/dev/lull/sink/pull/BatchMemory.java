package dev.lull.sink.pull;

import dev.lull.support.concurrent.MemoryBudget;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** One extract's share of the memory budget. It holds nothing until there are events to read. */
final class BatchMemory {

  /** As envelopes, as the answer's text, and as its bytes. */
  private static final int BYTES_PER_CHAR = 5;

  private static final int ENVELOPE_CHARS = 200;

  /** Small enough for the part of the budget that large holders cannot use up. */
  private static final long SMALL_BATCH = 250 << 10;

  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final MemoryBudget.Share share;
  private CompletableFuture<Void> turn = CompletableFuture.completedFuture(null);

  BatchMemory(MemoryBudget budget) {
    this.share = budget.share();
  }

  /**
   * The events that there is room for: all, or else a small batch. If not even that fits, it gives
   * none and waits for its turn, and {@code onTurn} runs when it {@link #isWaiting} no more.
   */
  List<PullBatches.Waiting> fit(List<PullBatches.Waiting> events, Runnable onTurn) {
    if (share.tryResize(events.stream().mapToLong(BatchMemory::bytes).sum())) {
      return events;
    }
    int count = 1;
    long bytes = bytes(events.get(0));
    while (count < events.size() && bytes + bytes(events.get(count)) <= SMALL_BATCH) {
      bytes += bytes(events.get(count++));
    }
    turn = share.resize(bytes);
    if (turn.isDone()) {
      return events.subList(0, count);
    }
    var unused =
        turn.orTimeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
            .whenComplete((granted, late) -> onTurn.run());
    return List.of();
  }

  boolean isWaiting() {
    return !turn.isDone();
  }

  boolean hasWaitedInVain() {
    return turn.isCompletedExceptionally();
  }

  /** Keeps only what the finished answer takes. */
  void keep(long bytes) {
    share.force(bytes);
  }

  void release() {
    share.close();
  }

  private static long bytes(PullBatches.Waiting event) {
    return (long) BYTES_PER_CHAR * (event.size() + ENVELOPE_CHARS);
  }
}
