package dev.lull.source.postgres;

import dev.lull.source.fetch.Progress;
import dev.lull.support.concurrent.MemoryBudget;

/** Bounds the rows of one commit by the memory that has been reserved for them. */
final class BatchLimit {

  /** A batch of live changes needs only a small reservation, which never waits for a large one. */
  private static final int SMALL_CHARS = 100_000;

  /** A batch has at most one row for each so many of its characters. */
  private static final int CHARS_PER_ROW = 200;

  /**
   * The size of a backlog's batches, which is 4 MB in a heap of 512 MB. A window is written once
   * for each batch, so a larger batch folds more changes of a row into one write.
   */
  private static final long BACKLOG_CHARS = MemoryBudget.process().cacheLimit() / 4;

  private long charsLeft;
  private long rowsLeft;

  /** Waits for the memory. */
  BatchLimit(Progress progress, boolean hasBacklog) {
    charsLeft = hasBacklog ? BACKLOG_CHARS : SMALL_CHARS;
    rowsLeft = charsLeft / CHARS_PER_ROW;
    progress.reserveMemory(charsLeft, rowsLeft);
  }

  void add(long chars) {
    charsLeft -= chars;
    rowsLeft--;
  }

  boolean isFull() {
    return charsLeft <= 0 || rowsLeft <= 0;
  }
}
