package dev.lull.source.google;

import dev.lull.source.fetch.FetchException;
import dev.lull.support.http.client.HttpClient;
import dev.lull.support.http.client.NoResponseException;
import dev.lull.support.http.client.Origin;
import dev.lull.support.http.client.Request;
import dev.lull.support.http.client.Response;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import java.net.URI;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads from one service as one account. A request fails with an {@link ApiException} if other
 * requests may still succeed, and with a {@link FetchException} if they would all fail.
 */
public final class GoogleApi {

  public static final Duration TIMEOUT = Duration.ofSeconds(60);

  private static final int MAX_ANSWER_BYTES = 32 << 20;

  /** This much of an error's body is read, even if the caller's limit is lower. */
  private static final int MAX_ERROR_BYTES = 64 << 10;

  private static final String CHECK_ADDRESS =
      "check the network, and api_url or proxy if they are set";

  private final Service service;
  private final String base;
  private final Grant grant;
  private final HttpClient http;
  private final LongConsumer reserveMemory;

  /** The size of the last page, which is still in memory while its items are read. */
  private long pageSize;

  GoogleApi(
      Service service,
      Optional<String> address,
      Grant grant,
      HttpClient http,
      LongConsumer reserveMemory) {
    this.service = service;
    this.base = address.orElse(service.origin) + service.path;
    this.grant = grant;
    this.http = http;
    this.reserveMemory = reserveMemory;
  }

  /** Parses {@code api_url}, which replaces Google's scheme and host and may add a path. */
  public static String address(String written) {
    URI url = Origin.parse(written);
    if (url.getRawQuery() != null
        || url.getRawFragment() != null
        || url.getRawAuthority().contains("@")) {
      throw new InvalidInputException(
          "expected an address such as http://127.0.0.1:9000, with no login or query");
    }
    return url.toString().replaceFirst("/+$", "");
  }

  /** Reads a page of a list, or another answer after which the last page is no longer needed. */
  public Json get(Query query) {
    pageSize = 0;
    Json page = object(query);
    pageSize = page.length();
    return page;
  }

  /** Reads one resource. The result is empty if it no longer exists. */
  public Optional<Json> find(Query query) {
    return unless(ApiException::isGone, () -> object(query));
  }

  /** Reads what the token may not allow. The result is empty if Google refuses. */
  public Optional<Json> ifAllowed(Query query) {
    return unless(failure -> !failure.isTransient(), () -> get(query));
  }

  /** Reads a file's content. The result is empty if the file is gone, too long, or not text. */
  public Optional<String> text(Query query, int maxBytes) {
    try {
      return unless(
              failure -> failure.isGone() || failure.isFor("exportSizeLimitExceeded"),
              () -> send(query, Math.max(maxBytes, MAX_ERROR_BYTES)))
          .filter(response -> !response.isCut() && response.body().length <= maxBytes)
          .map(Response::text);
    } catch (InvalidInputException notText) {
      return Optional.empty();
    }
  }

  /**
   * The pages of a list, each fetched when it is reached. An empty page may have more behind it.
   */
  public Iterable<Json> pages(Query query) {
    return () ->
        new Iterator<>() {
          private @Nullable String token = "";

          @Override
          public boolean hasNext() {
            return token != null;
          }

          @Override
          public Json next() {
            if (token == null) {
              throw new NoSuchElementException();
            }
            Json page = get(query.with("pageToken", token));
            String following = nextToken(page, token);
            token = following.isEmpty() ? null : following;
            return page;
          }
        };
  }

  /** The token of the page after this one, or an empty text if it is the last. */
  public String nextToken(Json page, String itsToken) {
    String next = page.at("nextPageToken").asText();
    if (!next.isEmpty() && next.equals(itsToken)) {
      throw unusable("leads back to the same page");
    }
    return next;
  }

  /** Reads a member that the answer must have, such as the next cursor. */
  public String require(Json answer, String member) {
    String text = answer.at(member).asText();
    if (text.isEmpty()) {
      throw unusable("has no " + member);
    }
    return text;
  }

  /**
   * Reads one item, and fails with an {@link ApiException} only if the item is at fault: that is,
   * if it fails again just after the service has answered {@code probe}. So an item that always
   * fails can be skipped, and an outage is not mistaken for a series of such items.
   */
  public <T> T item(Supplier<T> read, Query probe) {
    try {
      return read.get();
    } catch (ApiException first) {
      if (!first.isTransient()) {
        throw first;
      }
    }
    try {
      object(probe);
    } catch (ApiException outage) {
      throw outage.stopsSource();
    }
    return read.get();
  }

  private Json object(Query query) {
    Response response = send(query.with("prettyPrint", false), MAX_ANSWER_BYTES);
    if (response.isCut()) {
      throw unusable("is longer than 32 MB");
    }
    // Google may answer 204 when the field mask leaves nothing of an empty list.
    Json answer = response.status() == 204 ? Json.EMPTY_OBJECT : GoogleErrors.body(response);
    if (!answer.isObject()) {
      throw unusable("is not a JSON object");
    }
    return answer;
  }

  private Response send(Query query, int maxBytes) {
    Response response = exchange(query, maxBytes);
    if (response.status() == 401) {
      grant.renew();
      response = exchange(query, maxBytes);
    }
    if (!response.isSuccess()) {
      throw GoogleErrors.of(service, response);
    }
    return response;
  }

  private Response exchange(Query query, int maxBytes) {
    if (Thread.currentThread().isInterrupted()) {
      throw FetchException.stopped();
    }
    try {
      Request request = grant.authorize(Request.get(URI.create(base + query)));
      return http.send(request.beforeLoad(size -> reserveMemory.accept(pageSize + size)), maxBytes);
    } catch (NoResponseException e) {
      throw new ApiException(
          ApiException.NO_ANSWER, List.of(), service.title + ": " + e.getMessage(), CHECK_ADDRESS);
    }
  }

  private ApiException unusable(String fault) {
    return new ApiException(
        ApiException.NO_ANSWER, List.of(), service.title + "'s answer " + fault, CHECK_ADDRESS);
  }

  private static <T> Optional<T> unless(Predicate<ApiException> isExpected, Supplier<T> request) {
    try {
      return Optional.of(request.get());
    } catch (ApiException e) {
      if (isExpected.test(e)) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
