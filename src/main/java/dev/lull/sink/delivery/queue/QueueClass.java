package dev.lull.sink.delivery.queue;

/** The flows of a sink's deliveries, which take turns. Each source is one too, by its id. */
public final class QueueClass {

  public static final int RETRIES = 0;
  public static final int REPLAYS = -1;

  /** Never stored: what goes to a failing receiver to see whether it is back. */
  public static final int PROBES = -2;

  private QueueClass() {}

  public static boolean isFirstAttempt(int flow) {
    return flow != RETRIES && flow != PROBES;
  }
}
