package dev.lull.rules.coalesce;

/** What made a window open or close, as {@code source.closed_by} tells it. */
public enum ClosedBy {
  /** The window opened. That releases an event under any {@code emit} but {@code last}. */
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
  /** An event discarded it, by {@code cancel_on} or {@code cancel_when}. */
  CANCEL_ON,
  /** A newer event came under edited rules. */
  EDIT,
  /** An operator flushed or cancelled it. */
  HAND
}
