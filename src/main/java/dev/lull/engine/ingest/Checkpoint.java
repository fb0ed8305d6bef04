package dev.lull.engine.ingest;

import dev.lull.support.database.StatementBatch;

/** What a source knows once a submission is in. It commits with those events, or neither does. */
@FunctionalInterface
public interface Checkpoint {

  Checkpoint NONE = trip -> {};

  /**
   * Adds statements with small results. It is called again if a turn is run again. A statement that
   * fails, as the fence of a lease does for a former holder, fails this submission alone.
   */
  void addTo(StatementBatch trip);
}
