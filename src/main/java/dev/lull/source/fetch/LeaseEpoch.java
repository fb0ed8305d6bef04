package dev.lull.source.fetch;

import dev.lull.engine.cluster.Lease;
import dev.lull.support.database.StatementBatch;

/** One unbroken holding of a source's lease. */
record LeaseEpoch(Lease lease, long epoch) {

  boolean lasts() {
    return lease.isHeld() && lease.epoch() == epoch;
  }

  StatementBatch fence(StatementBatch trip) {
    lease.fence(trip, epoch);
    return trip;
  }
}
