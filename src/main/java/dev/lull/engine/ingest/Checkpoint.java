package dev.lull.engine.ingest;

import dev.lull.support.database.StatementBatch;

/** A source's position after some events. It commits with those events, or neither does. */
@FunctionalInterface
public interface Checkpoint {

  Checkpoint NONE = batch -> {};

  /**
   * Adds statements, whose results must be small. It is called again if the transaction is planned
   * again. A statement that fails, such as the fence of a lost lease, fails only this request.
   */
  void addTo(StatementBatch batch);
}
