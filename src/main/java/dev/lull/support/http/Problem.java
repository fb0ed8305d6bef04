package dev.lull.support.http;

import static java.util.Objects.requireNonNullElse;

import dev.lull.support.config.ConfigException;
import dev.lull.support.database.DatabaseException;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import org.eclipse.jetty.http.HttpStatus;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A refusal, answered as an RFC 9457 problem. The message names the cause and the place. */
public final class Problem extends RuntimeException {

  private static final Logger log = LoggerFactory.getLogger(Problem.class);

  private final int status;

  public Problem(int status, String detail) {
    super(detail, null, false, false);
    this.status = status;
  }

  public static Problem notFound(String detail) {
    return new Problem(404, detail);
  }

  public static Problem unauthorized(String detail) {
    return new Problem(401, detail);
  }

  public static Problem tooLarge(String detail) {
    return new Problem(413, detail);
  }

  /** The status is 503, since several senders never retry a 429. */
  public static Problem overloaded() {
    return new Problem(503, "the gateway is overloaded; send again shortly");
  }

  /** Turns any failure into an answer, and logs it if the fault is Lull's own. */
  public static Problem of(Throwable failure) {
    Throwable cause =
        failure instanceof CompletionException
            ? requireNonNullElse(failure.getCause(), failure)
            : failure;
    if (cause instanceof Problem problem) {
      return problem;
    }
    if (cause instanceof InvalidInputException || cause instanceof ConfigException) {
      return new Problem(400, String.valueOf(cause.getMessage()));
    }
    if (cause instanceof DatabaseException database && database.isUnavailable()) {
      return new Problem(
          503,
          "the database is unavailable; the request may not have taken effect, so send it again");
    }
    if (cause instanceof DatabaseException database && database.isConflict()) {
      return new Problem(
          503,
          "a row that this must change is locked by another database session, or has just changed");
    }
    if (cause instanceof RejectedExecutionException) {
      return overloaded();
    }
    log.error("A request failed", cause);
    return cause instanceof OutOfMemoryError
        ? new Problem(503, "the gateway ran out of heap (-Xmx) or threads; its log says which")
        : new Problem(500, "the gateway failed; its log has the cause");
  }

  public int status() {
    return status;
  }

  public Reply toReply() {
    Json body =
        Json.object(
            "type",
            "about:blank",
            "title",
            HttpStatus.getMessage(status),
            "status",
            status,
            "detail",
            getMessage());
    Reply reply = new Reply(status, "application/problem+json", body.toString(), Map.of());
    return switch (status) {
      case 401 -> reply.with("WWW-Authenticate", "Bearer");
      case 503 -> reply.with("Retry-After", "2");
      default -> reply;
    };
  }
}
