package dev.lull.sink.delivery.queue;

import static java.util.Objects.requireNonNull;

import dev.lull.engine.cluster.Lease;
import dev.lull.sink.delivery.SinkContext;
import dev.lull.support.database.DatabaseException;
import dev.lull.support.database.StatementBatch;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * This node's bid to be the one that delivers, replays and expires a sink's events. A new holder
 * raises the sink's version before it does anything, which fails all rounds that a former one
 * plans. So the lease is checked only when the sink is read, and not in each round.
 */
public final class SinkLease {

  private final String sink;
  private final SinkContext context;
  private volatile @Nullable Lease lease;

  /** The epoch in which the sink was last read. */
  private volatile long readIn;

  SinkLease(String sink, SinkContext context) {
    this.sink = sink;
    this.context = context;
  }

  public boolean isHeld() {
    Lease current = lease;
    return current != null && current.isHeld();
  }

  /**
   * Whether it has been held all along since the sink was last read, so that what was read is still
   * to be sent.
   */
  public boolean isStillHeld() {
    return isHeld() && epoch() == readIn;
  }

  public void withdraw() {
    Optional.ofNullable(lease).ifPresent(Lease::close);
  }

  void bid(Runnable onChange) {
    lease = context.node().lease("sink " + sink, onChange);
  }

  long epoch() {
    return requireNonNull(lease).epoch();
  }

  /** Sends a read of the sink, which ends as a conflict unless the epoch still lasts after it. */
  void send(StatementBatch read, long epoch) {
    Lease held = requireNonNull(lease);
    StatementBatch trip = new StatementBatch();
    if (epoch != readIn) {
      trip.update("UPDATE sinks SET version = version + 1 WHERE name = ?", sink);
    }
    held.fence(trip.then(read), epoch);
    try {
      context.database().send(trip);
    } catch (DatabaseException e) {
      if (e.isConflict()) {
        held.noteLost();
      }
      throw e;
    }
  }

  /** Call it once all that was read in earlier epochs is forgotten. */
  void noteRead(long epoch) {
    readIn = epoch;
  }
}
