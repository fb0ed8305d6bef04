package dev.lull.source.google;

import dev.lull.source.fetch.FetchException;
import dev.lull.support.http.client.Response;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Says what Google's error answers mean, and what to do about each. */
final class GoogleErrors {

  static final String WAIT = "Lull tries again by itself";

  private static final List<String> RATE_LIMITS =
      List.of(
          "rateLimitExceeded",
          "userRateLimitExceeded",
          "dailyLimitExceeded",
          "quotaExceeded",
          "RATE_LIMIT_EXCEEDED",
          "RESOURCE_EXHAUSTED");
  private static final List<String> DISABLED = List.of("accessNotConfigured", "SERVICE_DISABLED");
  private static final List<String> NO_SCOPE =
      List.of("insufficientPermissions", "ACCESS_TOKEN_SCOPE_INSUFFICIENT");

  private static final Pattern RETRY_AT = Pattern.compile("Retry after (\\d[\\d:.T-]+Z)");
  private static final Duration LONGEST_WAIT = Duration.ofDays(1);

  private GoogleErrors() {}

  static RuntimeException of(Service service, Response response) {
    Json error = body(response).at("error");
    List<String> reasons =
        Stream.concat(
                Stream.concat(error.at("errors").elements(), error.at("details").elements())
                    .map(detail -> detail.at("reason")),
                Stream.of(error.at("status")))
            .map(Json::asText)
            .toList();
    String message = Text.brief(error.at("message").asText(), 400).replaceFirst("\\.$", "");
    String why =
        service.title
            + " answered "
            + response.summary()
            + (message.isEmpty() ? "" : ": " + message);
    int status = response.status();

    if (status == 429 || reasons.stream().anyMatch(RATE_LIMITS::contains)) {
      return new FetchException(
          why,
          "this is a rate limit; Lull waits and goes on where it was; if it lasts, raise poll_interval or the project's quota",
          minimumPause(response, message));
    }
    if (reasons.stream().anyMatch(DISABLED::contains)) {
      return new FetchException(
          why,
          "enable the "
              + service.title
              + " API in the Google Cloud project that the token is from");
    }
    if (status == 401) {
      return new FetchException(why, service.signInAgain());
    }
    if (status >= 500 && !response.retryAfter().isZero()) {
      return new FetchException(why, WAIT, response.retryAfter());
    }
    return new ApiException(status, reasons, why, advice(service, status, reasons));
  }

  /** The code and description of an OAuth error, as one line. */
  static String oauthReason(int status, String body) {
    Json answer;
    try {
      answer = JsonReader.parse(body);
    } catch (InvalidInputException e) {
      answer = Json.NULL;
    }
    String code = answer.at("error").isString() ? answer.at("error").asText() : "HTTP " + status;
    String words = answer.at("error_description").asText().replaceFirst("\\.$", "");
    return Text.brief(words.isEmpty() ? code : code + " (" + words + ")", 300);
  }

  /** The answer as JSON, or JSON's null if it is not text, as a proxy's answer may not be. */
  static Json body(Response response) {
    try {
      return response.json();
    } catch (InvalidInputException e) {
      return Json.NULL;
    }
  }

  /**
   * How long to wait. Gmail names the time in its message, and may extend it after an early try.
   */
  private static Duration minimumPause(Response response, String message) {
    Matcher named = RETRY_AT.matcher(message);
    return ResponseFields.time(named.find() ? Json.of(named.group(1)) : Json.NULL)
        .map(time -> Times.shorter(Duration.between(Instant.now(), time), LONGEST_WAIT))
        .filter(wait -> !wait.isNegative())
        .orElse(response.retryAfter());
  }

  private static String advice(Service service, int status, List<String> reasons) {
    if (status >= 500) {
      return WAIT;
    }
    if (reasons.stream().anyMatch(NO_SCOPE::contains)) {
      return service.signInAgain();
    }
    return service == Service.GMAIL && reasons.contains("failedPrecondition")
        ? "if this lasts, check that the account has a mailbox; a service account has none, and needs impersonate"
        : "check that the account may read this, and api_url if it is set";
  }
}
