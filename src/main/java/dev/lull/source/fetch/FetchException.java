package dev.lull.source.fetch;

import java.time.Duration;

/** Why a source cannot fetch. Its texts are stored and shown, so they must hold no secret. */
public final class FetchException extends RuntimeException {

  /** How long to stay away when trying again is unlikely to help until somebody has acted. */
  public static final Duration UNTIL_MENDED = Duration.ofMinutes(15);

  private final String advice;
  private final Duration stayAway;

  /** A failure that may pass by itself, and is tried again after a growing pause. */
  public FetchException(String why, String advice) {
    this(why, advice, Duration.ZERO);
  }

  /**
   * @param stayAway the least pause, which only {@code lull source poll} or a change of the
   *     source's settings cuts short
   */
  public FetchException(String why, String advice, Duration stayAway) {
    super(why);
    this.advice = advice;
    this.stayAway = stayAway;
  }

  /** What the operator can do. */
  public String advice() {
    return advice;
  }

  public Duration stayAway() {
    return stayAway;
  }
}
