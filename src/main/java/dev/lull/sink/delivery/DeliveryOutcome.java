package dev.lull.sink.delivery;

/** The values of {@code outcome} in {@code lull_deliveries_total}. */
public enum DeliveryOutcome {
  DELIVERED,
  /** The attempt failed, and there will be another. */
  FAILED,
  DEAD,
  EXPIRED,
  /** A newer event of its entity is sent in its place. */
  SUPERSEDED
}
