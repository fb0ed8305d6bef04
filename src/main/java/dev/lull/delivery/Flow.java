package dev.lull.delivery;

/** The flows of a sink's deliveries, which take turns. Each source is one too, by its id. */
final class Flow {

  static final int RETRIES = 0;
  static final int REPLAYS = -1;

  /** Never stored: what goes to a failing receiver to see whether it is back. */
  static final int PROBES = -2;

  private Flow() {}
}
