package dev.lull.source.fetch;

import dev.lull.engine.cluster.Lease;
import dev.lull.support.database.Trip;

/** One unbroken holding of a source's lease. */
record Tenure(Lease lease, long epoch) {

  boolean lasts() {
    return lease.isHeld() && lease.epoch() == epoch;
  }

  Trip fence(Trip trip) {
    lease.fence(trip, epoch);
    return trip;
  }
}
