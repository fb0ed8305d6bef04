package dev.lull.source.google;

import dev.lull.source.fetch.FetchException;
import java.util.List;

/**
 * The failure of one request, after which other requests may still succeed. A failure that concerns
 * every request, such as a rate limit, is a {@link FetchException} instead.
 */
public final class ApiException extends RuntimeException {

  static final int NO_ANSWER = 0;

  private final int status;
  private final List<String> reasons;
  private final String why;
  private final String advice;

  ApiException(int status, List<String> reasons, String why, String advice) {
    super(why);
    this.reasons = reasons;
    this.status = status;
    this.why = why;
    this.advice = advice;
  }

  /** Whether Google gave this word as a reason. */
  public boolean isFor(String reason) {
    return reasons.contains(reason);
  }

  public String why() {
    return why;
  }

  public String advice() {
    return advice;
  }

  /** Whether the same request may succeed if it is simply tried again. */
  public boolean isTransient() {
    // Gmail now and then refuses a valid request for a "failed precondition".
    return status == NO_ANSWER || status == 408 || status >= 500 || isFor("failedPrecondition");
  }

  public boolean isGone() {
    return status == 404 || status == 410;
  }

  /** Whether Google refuses the cursor: with 410 if it has expired, or 400 if it is unreadable. */
  public boolean refusesCursor() {
    return status == 410 || (status == 400 && !isTransient());
  }

  /** Turns this into a failure of the whole source. */
  public FetchException stopsSource() {
    return new FetchException(why, advice);
  }
}
