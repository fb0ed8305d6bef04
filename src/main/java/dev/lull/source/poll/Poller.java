package dev.lull.source.poll;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lull.source.Draft;
import dev.lull.source.Mapping;
import dev.lull.source.body.BodyFormats;
import dev.lull.source.fetch.FetchException;
import dev.lull.source.fetch.Fetcher;
import dev.lull.source.fetch.Next;
import dev.lull.source.fetch.Progress;
import dev.lull.support.expression.Expression;
import dev.lull.support.http.Problem;
import dev.lull.support.http.client.NoResponseException;
import dev.lull.support.http.client.Request;
import dev.lull.support.http.client.Response;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonValues;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import dev.lull.support.text.Times;
import java.net.URI;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Reads a page a step. Each page has its own validators, since new items may be on any of them, and
 * with those it keeps where it led, which a 304 does not say again.
 */
final class Poller implements Fetcher.Session {

  private static final int MAX_BODY = 16 << 20;

  /** The bytes, their text, and that again without its white space. */
  private static final int HEAP_PER_BYTE = 6;

  private static final int MAX_PAGES = 1000;
  private static final int MAX_CURSOR = 16 << 10;

  private final HttpPoll settings;
  private final Progress progress;
  private final Set<URI> visited = new HashSet<>();
  private Position position;

  Poller(HttpPoll settings, Progress progress) {
    this.settings = settings;
    this.progress = progress;
    this.position = Position.read(progress.cursor(), settings.query);
  }

  @Override
  public Next step() {
    if (position.isBetweenPolls()) {
      position = position.begin(progress.now());
    }
    try {
      readPage();
    } catch (InvalidInputException e) {
      throw unreadable(e);
    }
    if (position.isBetweenPolls()) {
      progress.withdrawWarning("pages");
      if (position.whole()) {
        SeenItems.forgetGone(progress, position.day());
      }
      return rest();
    }
    if (visited.size() < MAX_PAGES) {
      return Next.MORE;
    }
    progress.warn(
        "pages",
        "a poll has paused after " + MAX_PAGES + " pages, and the next goes on from there",
        "if the list is not that long, make next give null after its last page");
    return rest();
  }

  @Override
  public void cancel() {
    settings.client.close();
  }

  @Override
  public void close() {
    settings.client.close();
  }

  private Next rest() {
    visited.clear();
    return Next.pollIn(settings.interval);
  }

  private void readPage() {
    Request request = settings.request.fill(name -> JsonValues.of(position.value()));
    // Not of that request: in page_token=#{cursor} the value is no secret, and moves with each
    // page.
    QuerySecrets secrets = new QuerySecrets(settings.request.fill(name -> null).url());
    if (!position.isBetweenPolls()) {
      request = request.to(URI.create(secrets.restore(position.next())));
    }
    visited.add(request.url());
    String key = "page:" + position.page();
    String asked = digest(request);
    Json stored = progress.snapshot(key).orElse(Json.NULL);
    Json known =
        !position.whole() && stored.at("asked").asText().equals(asked) ? stored : Json.NULL;
    Response response = send(request, known);

    Json page = response.status() == 304 ? unchanged(known, response) : read(asked, response);
    String next = secrets.restore(page.at("next").asText());
    page = page(asked, page.at("etag"), page.at("modified"), page.at("value"), secrets.hide(next));
    URI url = next.isEmpty() ? null : resolve(request.url(), next);
    position =
        position.advance(
            page.at("value"),
            url == null || visited.contains(url) ? "" : secrets.hide(url.toString()),
            progress.now());
    progress.moveCursor(position.toJson());
    if (!page.equals(stored)) {
      progress.remember(key, null, page);
    }
  }

  private URI resolve(URI page, String next) {
    try {
      return Links.resolve(page, next);
    } catch (FetchException e) {
      // The page itself was good, and its items are not to wait until next is mended.
      progress.commit();
      throw new FetchException(String.valueOf(e.getMessage()), e.advice(), patience());
    }
  }

  /** Releases a page's new items, and returns what is to be kept of it. */
  private Json read(String asked, Response response) {
    String type = requireNonNullElse(response.header("Content-Type"), "");
    Json body = body(response.body(), type);
    Object values = JsonValues.of(body);
    Expression.Scope scope =
        name ->
            switch (name) {
              case "body" -> values;
              case "headers" -> response.headers();
              default -> JsonValues.of(position.value());
            };
    SeenItems items =
        new SeenItems(progress, position, settings.mapping.filter(Mapping::splits).isPresent());
    if (response.body().length > 0) {
      Draft draft = new Draft(body).type("http_poll.item");
      draft.isXml = BodyFormats.isXml(response.body(), type);
      settings.mapping.ifPresentOrElse(
          mapping -> mapping.apply(draft, scope, items::add), () -> items.add(draft));
    }
    boolean isEmpty = items.finish() == 0;
    Json value =
        settings.cursor.map(it -> evaluate("cursor", it, scope, isEmpty)).orElse(Json.NULL);
    if (value.length() > MAX_CURSOR) {
      throw new InvalidInputException("cursor: its value is longer than 16 KB");
    }
    String next =
        settings
            .next
            .map(it -> evaluate("next", it, scope, isEmpty))
            .map(given -> given.equals(Json.of(false)) ? "" : given.asText())
            .orElseGet(() -> Links.next(requireNonNullElse(response.header("Link"), "")));
    return page(
        asked,
        Json.of(response.header("ETag")),
        Json.of(response.header("Last-Modified")),
        value,
        next);
  }

  /** Several JSON values, as in NDJSON, are read as a list. */
  private static Json body(byte[] bytes, String contentType) {
    try {
      List<Json> values = BodyFormats.any(bytes, contentType);
      return values.size() == 1 ? values.get(0) : Json.of(values);
    } catch (Problem e) {
      throw new InvalidInputException(String.valueOf(e.getMessage()));
    }
  }

  /** A last page that was full may be as it was, and yet have a page after it now. */
  private Json unchanged(Json known, Response response) {
    String link = response.header("Link");
    String next =
        link == null || settings.next.isPresent() ? known.at("next").asText() : Links.next(link);
    return page(
        known.at("asked").asText(),
        known.at("etag"),
        known.at("modified"),
        known.at("value"),
        next);
  }

  private static Json page(String asked, Json etag, Json modified, Json value, String next) {
    return Json.object(
        "asked", asked, "etag", etag, "modified", modified, "value", value, "next", next);
  }

  /** An expression such as {@code body[0].id} has nothing to give on an empty page. */
  private static Json evaluate(
      String key, Expression expression, Expression.Scope scope, boolean isEmpty) {
    try {
      Json value = expression.evaluate(scope);
      return value.asText().isEmpty() ? Json.NULL : value.detached();
    } catch (InvalidInputException e) {
      if (isEmpty) {
        return Json.NULL;
      }
      throw e.at(key);
    }
  }

  private Response send(Request request, Json known) {
    // On other methods these headers would mean "unless it exists".
    if (request.method().equals("GET") && !known.at("etag").isNull()) {
      request.header("If-None-Match", known.at("etag").asText());
    }
    if (request.method().equals("GET") && !known.at("modified").isNull()) {
      request.header("If-Modified-Since", known.at("modified").asText());
    }
    Response response;
    try {
      response = progress.room().read(settings.client, request, MAX_BODY, HEAP_PER_BYTE, 0);
    } catch (NoResponseException e) {
      throw new FetchException(
          settings.request.origin() + " gave no answer: " + e.getMessage(),
          "Lull tries again by itself; if this lasts, check url, and any proxy, ca_file or oauth2");
    }
    if (!response.isSuccess() && response.status() != 304) {
      throw refused(response);
    }
    if (response.isCut()) {
      throw new FetchException(
          "the response is larger than 16 MB", "ask for smaller pages", settings.interval);
    }
    return response;
  }

  private FetchException refused(Response response) {
    int status = response.status();
    String why = settings.request.origin() + " answered " + response.summary();
    if (status == 429 || !response.retryAfter().isZero()) {
      return new FetchException(
          why,
          "Lull waits, and tries again; if this repeats, lengthen poll_interval",
          response.retryAfter().isZero() ? patience() : response.retryAfter());
    }
    if (status >= 500 || status == 408) {
      return new FetchException(why, "Lull tries again by itself");
    }
    if (status == 401 || status == 403) {
      return new FetchException(
          why, "check the login in headers or oauth2, and reload", patience());
    }
    if (!position.isBetweenPolls()) {
      // The address of a later page may have expired while the source was away.
      progress.moveCursor(position.rewind().toJson());
      progress.commit();
      return new FetchException(
          why, "Lull starts from the first page; if this repeats, check next");
    }
    return new FetchException(
        why,
        position.value().isNull()
            ? "check url, method and payload"
            : "check url, method and payload; if the cursor has expired, run \"lull source reset\"",
        patience());
  }

  /** The reason may quote the response, so it is left out where the source redacts. */
  private FetchException unreadable(InvalidInputException e) {
    String reason = String.valueOf(e.getMessage());
    return new FetchException(
        "cannot make the request or read its answer: "
            + (progress.mayKeep("data") ? reason : reason.replaceFirst("(?s):.*", "")),
        "mend that setting; for a list that the server leaves out when empty, write split: \"body.items ?: {}\"",
        patience());
  }

  private Duration patience() {
    return Times.shorter(settings.interval, FetchException.UNTIL_MENDED);
  }

  private String digest(Request request) {
    return Text.fingerprint(
            settings.fingerprint,
            request.url().toString(),
            request.headers().toString(),
            new String(request.body(), UTF_8))
        .toString();
  }
}
