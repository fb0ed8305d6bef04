package dev.lull.sink.delivery.queue;

import static java.util.Objects.requireNonNull;

import dev.lull.engine.cluster.Lease;
import dev.lull.sink.delivery.SinkContext;
import dev.lull.support.database.DatabaseException;
import dev.lull.support.database.StatementBatch;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The lease that lets one node at a time send, replay and expire a sink's events. A new holder
 * first raises the sink's version, so every round that a former holder has planned fails. The lease
 * itself therefore needs checking only when the sink's row is read.
 */
public final class SinkLease {

  private final String sink;
  private final SinkContext context;
  private volatile @Nullable Lease lease;

  /** The lease's epoch when the sink was last read. */
  private volatile long readIn;

  SinkLease(String sink, SinkContext context) {
    this.sink = sink;
    this.context = context;
  }

  public boolean isHeld() {
    Lease current = lease;
    return current != null && current.isHeld();
  }

  /** Whether no other node has held the lease since this node last read the sink. */
  public boolean isStillHeld() {
    return isHeld() && epoch() == readIn;
  }

  public void withdraw() {
    Optional.ofNullable(lease).ifPresent(Lease::close);
  }

  void request(Runnable onChange) {
    lease = context.node().lease("sink " + sink, onChange);
  }

  long epoch() {
    return requireNonNull(lease).epoch();
  }

  /** Sends a read of the sink. It fails as a conflict if the lease has left this epoch. */
  void sendFenced(StatementBatch read, long epoch) {
    Lease held = requireNonNull(lease);
    StatementBatch batch = new StatementBatch();
    if (epoch != readIn) {
      batch.update("UPDATE sinks SET version = version + 1 WHERE name = ?", sink);
    }
    held.fence(batch.then(read), epoch);
    try {
      context.database().send(batch);
    } catch (DatabaseException e) {
      if (e.isConflict()) {
        held.noteLost();
      }
      throw e;
    }
  }

  /** Call this once everything that was read in an earlier epoch has been dropped. */
  void noteRead(long epoch) {
    readIn = epoch;
  }
}
