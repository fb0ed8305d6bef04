package dev.lull.sink.delivery;

import dev.lull.support.text.Secrets;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * How an attempt to send ended.
 *
 * @param reason in Lull's own words, such as "HTTP 500"; it is logged, so it quotes no event
 * @param status the HTTP status, SMTP reply code or exit code, if there was one
 * @param answer the start of what the receiver said, which may quote the event
 * @param retryAfter how long the receiver asked to be left alone
 * @param request the start of what was sent, if the attempt failed
 */
public record Attempt(
    Verdict verdict,
    String reason,
    @Nullable Integer status,
    String answer,
    Duration retryAfter,
    @Nullable SentRequest request) {

  public static final Attempt DELIVERED = of(Verdict.DELIVERED, "");

  /** What an answer is about, which decides whom it counts against. */
  public enum Verdict {
    DELIVERED,
    /** The receiver works, and refused this event, as with a 404. It is tried again. */
    REFUSED,
    /** No later attempt would do better, so the event becomes a dead letter. */
    HOPELESS,
    /** The event or the receiver may be at fault, as with a 500, a timeout or an exit code. */
    FAILED,
    /** The receiver could not be reached or logged in to, which says nothing of the event. */
    UNAVAILABLE,
    /** The receiver asks for fewer requests, as with a 429. */
    SLOW_DOWN
  }

  /** Both texts are stored and shown, so secrets are masked in them. */
  public Attempt {
    reason = Secrets.mask(reason);
    answer = Secrets.mask(answer);
  }

  public static Attempt of(Verdict verdict, String reason) {
    return new Attempt(verdict, reason, null, "", Duration.ZERO, null);
  }

  public Attempt answered(int status, String answer) {
    return new Attempt(verdict, reason, status, answer, retryAfter, request);
  }

  public Attempt retryAfter(Duration wait) {
    return new Attempt(verdict, reason, status, answer, wait, request);
  }

  public Attempt withAnswer(String text) {
    return new Attempt(verdict, reason, status, text, retryAfter, request);
  }

  /** Adds what was sent if the attempt failed. A success costs no description. */
  public Attempt describing(Supplier<SentRequest> sent) {
    return verdict == Verdict.DELIVERED
        ? this
        : new Attempt(verdict, reason, status, answer, retryAfter, sent.get().shortened());
  }

  /** The reason and the answer, as an event's last error. */
  public String error() {
    return answer.isEmpty() ? reason : reason + ": " + answer;
  }
}
