package dev.lull.source.poll;

import dev.lull.source.Mapping;
import dev.lull.source.fetch.FetchException;
import dev.lull.source.fetch.Progress;
import dev.lull.support.expression.Expression;
import dev.lull.support.http.client.NoResponseException;
import dev.lull.support.http.client.Request;
import dev.lull.support.http.client.Response;
import dev.lull.support.http.client.SuccessWhen;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import org.jspecify.annotations.Nullable;

/** Requests one page, releases its new items, and explains what went wrong with it. */
final class PageReader {

  static final int MAX_BODY = 16 << 20;
  private static final int EXCERPT = 300;

  private final HttpPoll settings;
  private final Progress progress;

  PageReader(HttpPoll settings, Progress progress) {
    this.settings = settings;
    this.progress = progress;
  }

  /** Returns an answer of any status. Given the known page, it asks conditionally. */
  Response send(Request request, @Nullable PolledPage known) {
    // On other methods these headers would mean "unless it exists".
    if (known != null && request.method().equals("GET") && !settings.pagesByHeaders()) {
      if (!known.etag().isNull()) {
        request.header("If-None-Match", known.etag().asText());
      }
      if (!known.modified().isNull()) {
        request.header("If-Modified-Since", known.modified().asText());
      }
    }
    Response response;
    try {
      request.beforeLoad(size -> progress.reserveMemory(size, 1));
      response = settings.client.send(request, MAX_BODY);
    } catch (NoResponseException e) {
      throw new FetchException(
          settings.request.origin() + " gave no answer: " + e.getMessage(),
          "Lull tries again by itself; if this lasts, check url, and any proxy, ca_file or oauth2");
    }
    if (response.isSuccess() && response.isCut()) {
      throw new FetchException(
          "the response is larger than 16 MB", "ask for smaller pages", settings.interval);
    }
    return response;
  }

  /**
   * What a request's templates see. With {@code page}, all requests of a poll have the cursor that
   * it began with, since a page's number or token means nothing in another list.
   */
  Expression.Scope requestScope(Position position) {
    Json cursor = settings.page.isPresent() ? position.start() : position.value();
    return name ->
        switch (name) {
          case "cursor" -> cursor;
          case "page" -> pageOf(position);
          default -> null;
        };
  }

  boolean isSuccess(Response response, Position position) {
    try {
      return settings.successWhen.holds(
          response, () -> PageContents.body(response), requestScope(position));
    } catch (InvalidInputException e) {
      throw new InvalidInputException(
          "success_when: %s; the answer begins \"%s\""
              .formatted(e.getMessage(), excerpt(response)));
    }
  }

  /** Releases the new items of a successful response, and returns what is to be kept of it. */
  PolledPage read(String requestDigest, Response response, Position position, CurrentPoll poll) {
    PageContents page = new PageContents(settings, response, position.value(), pageOf(position));
    boolean isList = settings.mapping.filter(Mapping::splits).isPresent();
    SeenItems items = new SeenItems(progress, position, poll, isList);
    page.forEachItem(items::add);
    items.flush();
    return new PolledPage(
        requestDigest,
        Json.of(response.header("ETag")),
        Json.of(response.header("Last-Modified")),
        page.cursor(items.isEmpty()),
        page.next(items.isEmpty()),
        items.hash());
  }

  private Json pageOf(Position position) {
    return settings.page.isEmpty() || position.isBetweenPolls()
        ? Json.NULL
        : Json.trusted(position.next());
  }

  /** The page after a 304. A last page that was full may be unchanged and yet lead on now. */
  PolledPage unchanged(PolledPage known, Response response) {
    String link = response.header("Link");
    return link == null || settings.next.isPresent() || settings.page.isPresent()
        ? known
        : known.leadingTo(Links.next(link));
  }

  /** GitHub and others report a spent quota as a 403 with this header. */
  static boolean isRateLimit(Response response) {
    return response.status() == 429
        || !response.retryAfter().isZero()
        || "0".equals(response.header("X-RateLimit-Remaining"));
  }

  FetchException refused(Response response, Position position) {
    return withQuotation(explain(response, position), excerpt(response));
  }

  private FetchException explain(Response response, Position position) {
    int status = response.status();
    String why = settings.request.origin() + " answered " + SuccessWhen.describeFailure(response);
    if (isRateLimit(response)) {
      return new FetchException(
          why,
          "Lull waits, and tries again; if this repeats, lengthen poll_interval",
          response.retryAfter().isZero() ? settings.longPause() : response.retryAfter());
    }
    if (response.isSuccess()) {
      return new FetchException(
          why, "Lull tries again by itself; if this lasts, check the request");
    }
    if (status >= 500 || status == 408) {
      return new FetchException(why, "Lull tries again by itself");
    }
    if (status == 401 || status == 403) {
      return new FetchException(
          why, "check the login in headers or oauth2, and reload", settings.longPause());
    }
    return new FetchException(
        why,
        position.value().isNull()
            ? "check url, method and payload"
            : "check url, method and payload; if the cursor has expired, run \"lull source reset\"",
        settings.longPause());
  }

  /** The reason names a setting or a place, and after its first colon may quote the response. */
  FetchException unreadable(InvalidInputException e) {
    String[] reason = String.valueOf(e.getMessage()).split(": ?", 2);
    FetchException failure =
        new FetchException(
            "cannot make the request or read its answer: " + reason[0],
            "mend that setting; for a list that the server leaves out when empty, write split: \"body.items ?: {}\"",
            settings.longPause());
    return reason.length == 1 ? failure : withQuotation(failure, reason[1]);
  }

  /** A source that redacts keeps no part of an answer. */
  private FetchException withQuotation(FetchException failure, String text) {
    return progress.mayKeep("data") ? failure.quoting(text) : failure;
  }

  private static String excerpt(Response response) {
    return Text.brief(response.excerpt(), EXCERPT);
  }
}
