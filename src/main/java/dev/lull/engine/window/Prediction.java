package dev.lull.engine.window;

/**
 * Says whether to assume something instead of reading it, by how often it has lately been true. It
 * is safe for several threads.
 *
 * <p>With the database 1 ms away, assuming that event ids are new raises their rate by 35%. Giving
 * that up while ids are being resent raises the rate of such traffic by 85%.
 */
public final class Prediction {

  /** A wrong prediction costs about four round trips, and reading costs one. */
  private static final int STREAK_TO_TRUST = 16;

  private int streak;

  public synchronized boolean isTrusted() {
    return streak >= STREAK_TO_TRUST;
  }

  /** Records whether a read showed the prediction to be right. */
  public synchronized void record(boolean right) {
    streak = right ? Math.min(streak + 1, STREAK_TO_TRUST) : 0;
  }
}
