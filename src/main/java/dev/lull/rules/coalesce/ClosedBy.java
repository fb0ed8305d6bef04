package dev.lull.rules.coalesce;

/** What made a window open or close, as {@code source.closed_by} tells it. */
public enum ClosedBy {
  /** The window opened. That releases an event under {@code emit: first} or {@code both}. */
  OPENED,
  QUIET,
  /** A batch's time was up. */
  WINDOW,
  SCHEDULE,
  MAX_WAIT,
  MAX_COUNT,
  /** The next event would have made it too large. */
  SIZE,
  FLUSH_WHEN,
  FLUSH_ON,
  /** A newer event came under edited rules. */
  EDIT,
  /** An operator flushed or cancelled it. */
  HAND
}
