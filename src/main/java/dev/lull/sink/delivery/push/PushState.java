package dev.lull.sink.delivery.push;

/**
 * What a push sink is doing on this node. {@link PushStateMachine} makes every transition.
 *
 * <pre>
 *                          a failure            twenty lanes in a row
 * STANDBY --lease--> ACTIVE -------> FAILING -----------------------> DOWN
 *                       ^               |  ^------- a refusal --------' |
 *                       '-- a success --'-------------------------------'
 * </pre>
 *
 * <p>Any state leads to STANDBY when the lease is lost, to PAUSED when an operator says so, and to
 * STOPPING, which is final.
 */
enum PushState {
  /** This node does not hold the sink's lease, and does nothing. */
  STANDBY,
  /** Events are queued, and none is sent. */
  PAUSED,
  ACTIVE,
  /** Nothing has succeeded since the last failure. Sending goes on, and probes fill long gaps. */
  FAILING,
  /** The circuit breaker is open, so only probes are sent. */
  DOWN,
  /** Attempts in flight may end and are recorded, but no new one starts. */
  STOPPING;

  boolean sendsWhatIsDue() {
    return this == ACTIVE || this == FAILING;
  }

  boolean sendsProbes() {
    return sendsWhatIsDue() || this == DOWN;
  }
}
