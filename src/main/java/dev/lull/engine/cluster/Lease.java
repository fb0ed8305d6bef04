package dev.lull.engine.cluster;

import dev.lull.support.database.StatementBatch;

/**
 * The right to run a named job, which at most one node holds at a time. This object stands for this
 * node's request for it. The heartbeat acquires and renews all of a node's leases, so a lease costs
 * no thread and no round trip of its own.
 */
public final class Lease implements AutoCloseable {

  static final long NOT_HELD = -1;

  private final Node node;
  private final String job;
  private final Runnable onChange;
  private volatile long epoch = NOT_HELD;

  Lease(Node node, String job, Runnable onChange) {
    this.node = node;
    this.job = job;
    this.onChange = onChange;
  }

  /** Whether this node holds it. This becomes false a second before another node may take it. */
  public boolean isHeld() {
    return epoch != NOT_HELD && node.isAlive();
  }

  /**
   * The epoch rises with each new holder. Work that began under another epoch must be thrown away.
   */
  public long epoch() {
    return epoch;
  }

  /** Makes the batch fail as a conflict if the job has had another holder since that epoch. */
  public void fence(StatementBatch batch, long since) {
    batch.check("EXISTS (SELECT FROM leases WHERE job = ? AND epoch = ? FOR SHARE)", job, since);
  }

  /** Marks the lease as lost after a {@link #fence} has failed, ahead of the next heartbeat. */
  public void noteLost() {
    update(NOT_HELD);
  }

  /** Lets another node have the job. Call it once the job's work has ended. */
  @Override
  public void close() {
    epoch = NOT_HELD;
    node.withdraw(this);
  }

  String job() {
    return job;
  }

  void update(long held) {
    if (held != epoch) {
      epoch = held;
      onChange.run();
    }
  }
}
