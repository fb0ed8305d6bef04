package dev.lull.support.config;

/**
 * What the holder of a token may do in the admin API. Each role may do all that earlier ones may.
 */
public enum Role {
  /** Sees status and counts, and no event's data, entity or key. */
  MONITOR,
  /** Reads everything, and uses the playground. */
  VIEWER,
  /** Steers windows, deliveries and sources, and sends events. */
  OPERATOR,
  /** Erases, reloads, resets a source and deletes a sink. */
  ADMIN;

  public boolean includes(Role other) {
    return compareTo(other) >= 0;
  }
}
