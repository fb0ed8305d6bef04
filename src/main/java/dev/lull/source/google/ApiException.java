package dev.lull.source.google;

import dev.lull.source.fetch.FetchException;

/**
 * A request that failed for a reason that may be its own, so that others are still worth making.
 * What concerns every request, such as a rate limit, is a {@link FetchException} instead.
 */
public final class ApiException extends RuntimeException {

  static final int NO_ANSWER = 0;

  private final int status;
  private final String why;
  private final String advice;

  ApiException(int status, String why, String advice) {
    super(why);
    this.status = status;
    this.why = why;
    this.advice = advice;
  }

  public int status() {
    return status;
  }

  public String why() {
    return why;
  }

  public String advice() {
    return advice;
  }

  /** Whether the same request may well succeed later with nobody's help. */
  public boolean isPassing() {
    return status == NO_ANSWER || status == 408 || status >= 500;
  }

  public boolean isGone() {
    return status == 404 || status == 410;
  }

  /** The same failure, as that of the whole source. */
  public FetchException stopsSource() {
    return new FetchException(why, advice);
  }
}
