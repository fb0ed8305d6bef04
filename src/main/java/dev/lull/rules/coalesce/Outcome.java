package dev.lull.rules.coalesce;

/** What became of an event that reached ingest. Each has exactly one. */
public enum Outcome {
  /** No rule held it. */
  PASSED,
  /** It opened or joined a window. */
  HELD,
  /** Outside a window, it repeated its key's remembered value. */
  REPEAT,
  /** Outside a window, it was older than its key's newest event. */
  LATE,
  /** Its source's {@code drop_when} held. */
  DROPPED,
  /** Its id had been seen. */
  DUPLICATE,
  /** It could not be read, or an expression of its rule failed on it. */
  REJECTED
}
