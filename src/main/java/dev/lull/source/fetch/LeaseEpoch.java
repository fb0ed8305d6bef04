package dev.lull.source.fetch;

import dev.lull.engine.cluster.Lease;
import dev.lull.support.database.StatementBatch;

/** A source's lease, from when this node took it until another node may have had it. */
record LeaseEpoch(Lease lease, long epoch) {

  boolean isHeld() {
    return lease.isHeld() && lease.epoch() == epoch;
  }

  /** Makes the batch fail if the lease has had another holder since. */
  StatementBatch fence(StatementBatch batch) {
    lease.fence(batch, epoch);
    return batch;
  }
}
