package dev.lull.source.postgres;

import dev.lull.source.fetch.Progress;

/** Bounds the rows of one commit by the memory that has been reserved for them. */
final class BatchLimit {

  /** A batch of live changes needs only a small reservation, which never waits for a large one. */
  private static final int SMALL_CHARS = 100_000;

  private static final int SMALL_ROWS = 500;

  /** A backlog's batches are larger by this factor, so that more changes of a row fold in each. */
  private static final int BACKLOG_FACTOR = 40;

  private long charsLeft;
  private int rowsLeft;

  /** Waits for the memory. */
  BatchLimit(Progress progress, boolean hasBacklog) {
    int factor = hasBacklog ? BACKLOG_FACTOR : 1;
    charsLeft = (long) SMALL_CHARS * factor;
    rowsLeft = SMALL_ROWS * factor;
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
