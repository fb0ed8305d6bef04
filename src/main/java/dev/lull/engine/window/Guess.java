package dev.lull.engine.window;

/** Whether something can be taken for granted instead of read, going by how it last turned out. */
public final class Guess {

  /** A wrong guess costs about four round trips, and reading costs one. */
  private static final int RUN_TO_TRUST = 16;

  private int run;

  public boolean isGood() {
    return run >= RUN_TO_TRUST;
  }

  public void wouldHaveBeen(boolean right) {
    run = right ? Math.min(run + 1, RUN_TO_TRUST) : 0;
  }
}
