package dev.lull.engine.cluster;

import dev.lull.support.database.StatementBatch;

/**
 * This node's bid to be the one that runs a named job. The heartbeat takes and keeps all of a
 * node's leases, so one costs no thread and no round trip of its own.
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

  /** Turns false a second before another node may take the job. */
  public boolean isHeld() {
    return epoch != NOT_HELD && node.isAlive();
  }

  /** Rises with each new holder. Work that began under another epoch must be thrown away. */
  public long epoch() {
    return epoch;
  }

  /** Ends the trip as a conflict if the job has had another holder since that epoch. */
  public void fence(StatementBatch trip, long since) {
    trip.check("EXISTS (SELECT FROM leases WHERE job = ? AND epoch = ? FOR SHARE)", job, since);
  }

  /** For when a fence has failed, which this node may learn before its next heartbeat. */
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
