package dev.lull.sink.webhook;

import dev.lull.sink.delivery.Attempt;
import dev.lull.sink.delivery.Attempt.Verdict;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.config.Setting;
import dev.lull.support.expression.Expression;
import dev.lull.support.http.client.Response;
import dev.lull.support.text.InvalidInputException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says whether an answer is a success, and if not, whether it is about the event or the sink. */
final class Answers {

  private static final Key<Setting> SUCCESS_WHEN =
      Key.of(
          "success_when",
          Kind.TEXT.unread(),
          "A condition on response.status, response.headers and response.body. By default, a 2xx.");
  private static final Key<List<Integer>> GIVE_UP_ON =
      Key.of(
              "give_up_on",
              Kind.integer(200, 599).list(),
              "Statuses that make a dead letter at once.")
          .orElse("[]");

  static final Keys KEYS = Keys.of(SUCCESS_WHEN, GIVE_UP_ON);

  /** The rest of a longer answer is not read, and its connection is not reused. */
  private static final int MAX_BODY = 16 << 10;

  private static final int MAX_JUDGED_BODY = 1 << 20;

  private final @Nullable Expression successWhen;
  private final boolean judgesStatus;
  private final boolean judgesBody;
  private final List<Integer> giveUpOn;
  private final boolean loginFromEvent;

  /** {@code fields} are the envelope's fields that {@code success_when} may use. */
  Answers(Section section, List<String> fields, boolean loginFromEvent) {
    List<String> names = Stream.concat(Stream.of("response"), fields.stream()).toList();
    this.successWhen = section.find(SUCCESS_WHEN).map(text -> text.expression(names)).orElse(null);
    this.judgesStatus = successWhen != null && successWhen.uses("response", "status");
    this.judgesBody = successWhen != null && successWhen.uses("response", "body");
    this.giveUpOn = section.require(GIVE_UP_ON);
    this.loginFromEvent = loginFromEvent;
    if (successWhen == null && giveUpOn.stream().anyMatch(status -> status < 300)) {
      throw section.error(GIVE_UP_ON, "a 2xx is a success, unless success_when says otherwise");
    }
  }

  int maxBody() {
    return judgesBody ? MAX_JUDGED_BODY : MAX_BODY;
  }

  Attempt judge(Response response, Expression.Scope sent) {
    // A condition that ignores the status needs a 2xx too, or a proxy's 502 might pass it.
    if (successWhen == null || !(response.isSuccess() || judgesStatus)) {
      return response.isSuccess() ? Attempt.DELIVERED : failure(response, "");
    }
    try {
      if (successWhen.holds(name -> name.equals("response") ? fields(response) : sent.get(name))) {
        return Attempt.DELIVERED;
      }
      return failure(response, response.isSuccess() ? ", but success_when does not hold" : "");
    } catch (InvalidInputException e) {
      return failure(response, ", but success_when failed")
          .answered(response.status(), e.getMessage() + "; the answer was: " + response.excerpt());
    }
  }

  private Map<String, Object> fields(Response response) {
    Map<String, Object> fields = new HashMap<>();
    fields.put("status", response.status());
    fields.put("headers", response.headers());
    if (judgesBody) {
      if (response.isCut()) {
        throw new InvalidInputException("the answer is longer than 1 MB");
      }
      fields.put("body", response.json());
    }
    return fields;
  }

  private Attempt failure(Response response, String detail) {
    return Attempt.of(verdict(response), response.summary() + detail)
        .answered(response.status(), response.excerpt())
        .retryAfter(response.retryAfter());
  }

  private Verdict verdict(Response response) {
    int status = response.status();
    if (giveUpOn.contains(status)) {
      return Verdict.HOPELESS;
    }
    return switch (status) {
      case 401 -> loginFromEvent ? Verdict.REFUSED : Verdict.UNAVAILABLE;
      case 408 -> Verdict.FAILED;
      case 429 -> Verdict.SLOW_DOWN;
      // RFC 9110: with this status, Retry-After says how long the whole service is away.
      case 503 -> response.retryAfter().isZero() ? Verdict.FAILED : Verdict.SLOW_DOWN;
      default -> status < 500 ? Verdict.REFUSED : Verdict.FAILED;
    };
  }
}
