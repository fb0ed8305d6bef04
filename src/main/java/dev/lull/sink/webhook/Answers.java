package dev.lull.sink.webhook;

import dev.lull.sink.delivery.Attempt;
import dev.lull.sink.delivery.Attempt.Verdict;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.expression.Expression;
import dev.lull.support.http.client.Response;
import dev.lull.support.http.client.SuccessWhen;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import java.util.List;

/** Says whether an answer is a success, and if not, whether it is about the event or the sink. */
final class Answers {

  private static final Key<List<Integer>> GIVE_UP_ON =
      Key.of(
              "give_up_on",
              Kind.integer(200, 599).list(),
              "Statuses that make a dead letter at once.")
          .orElse("[]");

  static final Keys KEYS = Keys.of(SuccessWhen.KEY, GIVE_UP_ON);

  /** The rest of a longer answer is not read, and its connection is not reused. */
  private static final int MAX_BODY = 16 << 10;

  private static final int MAX_JUDGED_BODY = 1 << 20;

  private final SuccessWhen successWhen;
  private final List<Integer> giveUpOn;
  private final boolean loginFromEvent;

  /** {@code fields} are the envelope's fields that {@code success_when} may use. */
  Answers(Section section, List<String> fields, boolean loginFromEvent) {
    this.successWhen = new SuccessWhen(section, fields);
    this.giveUpOn = section.require(GIVE_UP_ON);
    this.loginFromEvent = loginFromEvent;
    if (!section.has(SuccessWhen.KEY) && giveUpOn.stream().anyMatch(status -> status < 300)) {
      throw section.error(GIVE_UP_ON, "a 2xx is a success, unless success_when says otherwise");
    }
  }

  int maxBody() {
    return successWhen.readsBody() ? MAX_JUDGED_BODY : MAX_BODY;
  }

  Attempt judge(Response response, Expression.Scope sent) {
    try {
      return successWhen.holds(response, () -> body(response), sent)
          ? Attempt.DELIVERED
          : failure(response, SuccessWhen.describeFailure(response));
    } catch (InvalidInputException e) {
      return failure(response, response.summary() + ", but success_when failed")
          .answered(response.status(), e.getMessage() + "; the answer was: " + response.excerpt());
    }
  }

  private static Json body(Response response) {
    if (response.isCut()) {
      throw new InvalidInputException("the answer is longer than 1 MB");
    }
    return response.json();
  }

  private Attempt failure(Response response, String reason) {
    return Attempt.of(verdict(response), reason)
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
