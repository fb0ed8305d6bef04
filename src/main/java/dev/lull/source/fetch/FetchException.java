package dev.lull.source.fetch;

import static java.util.Objects.requireNonNullElse;

import dev.lull.support.text.Secrets;
import dev.lull.support.text.Text;
import java.net.UnknownHostException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import org.springframework.core.NestedExceptionUtils;

/** Why a source cannot fetch. Its texts are stored and shown, so secrets are masked in them. */
public final class FetchException extends RuntimeException {

  /** The pause after a failure that will last until a person acts. */
  public static final Duration PAUSE_FOR_OPERATOR = Duration.ofMinutes(15);

  private final String why;
  private final String quotation;
  private final String advice;
  private final Duration minimumPause;

  /** A failure that may pass by itself, and is tried again after a growing pause. */
  public FetchException(String why, String advice) {
    this(why, advice, Duration.ZERO);
  }

  /**
   * @param minimumPause the time before the next try, which only {@code lull source poll} or a
   *     change of the source's settings cuts short
   */
  public FetchException(String why, String advice, Duration minimumPause) {
    this(why, "", advice, minimumPause);
  }

  private FetchException(String why, String quotation, String advice, Duration minimumPause) {
    super(Secrets.mask(quotation.isEmpty() ? why : why + ": " + quotation));
    this.why = Secrets.mask(why);
    this.quotation = quotation;
    this.advice = Secrets.mask(advice);
    this.minimumPause = minimumPause;
  }

  /** Ends an interrupted step from a place that cannot throw {@link InterruptedException}. */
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

  /** The same failure, with a text at the end of its message that may hold what was fetched. */
  public FetchException quoting(String text) {
    return new FetchException(why, text, advice, minimumPause);
  }

  /** The same cause with other advice, as a failure that may pass by itself. */
  public FetchException passing(String otherAdvice) {
    return new FetchException(why, quotation, otherAdvice, Duration.ZERO);
  }

  /** The message as the log may have it, since the log holds no event data. */
  String withoutQuotation() {
    return quotation.isEmpty() ? why : why + " (\"lull status\" has more)";
  }

  /** What the operator can do. */
  public String advice() {
    return advice;
  }

  public Duration minimumPause() {
    return minimumPause;
  }
}
