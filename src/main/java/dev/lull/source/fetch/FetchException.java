package dev.lull.source.fetch;

import static java.util.Objects.requireNonNullElse;

import dev.lull.support.text.Text;
import java.net.UnknownHostException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import org.springframework.core.NestedExceptionUtils;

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

  /** Ends a step whose thread was interrupted, from where no checked exception can pass. */
  public static FetchException stopped() {
    return new FetchException("it was stopped", "Lull starts it again by itself");
  }

  /** The innermost cause of a library's failure, as one line. */
  public static String reason(Throwable failure) {
    Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
    if (cause instanceof UnresolvedAddressException || cause instanceof UnknownHostException) {
      return "its name was not found";
    }
    if (cause instanceof ClosedChannelException) {
      return "the connection was refused or closed";
    }
    return Text.brief(
        requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName()), 200);
  }

  /** What the operator can do. */
  public String advice() {
    return advice;
  }

  public Duration stayAway() {
    return stayAway;
  }
}
