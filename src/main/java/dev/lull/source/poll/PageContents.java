package dev.lull.source.poll;

import static java.util.Objects.requireNonNullElse;

import dev.lull.source.Draft;
import dev.lull.source.body.BodyFormats;
import dev.lull.support.expression.Expression;
import dev.lull.support.http.Problem;
import dev.lull.support.http.client.Response;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonValues;
import dev.lull.support.text.InvalidInputException;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** What a source's expressions find in one response: its items, a cursor and the next page. */
final class PageContents {

  private static final int MAX_VALUE = 16 << 10;
  private static final Set<String> NO_PAGE = Set.of("null", "false", "[]", "{}");

  private final HttpPoll settings;
  private final Response response;
  private final Json body;
  private final Expression.Scope scope;

  /** {@code cursor} and {@code page} are those that the response was asked for with. */
  PageContents(HttpPoll settings, Response response, Json cursor, Json page) {
    this.settings = settings;
    this.response = response;
    this.body = body(response);
    Object values = JsonValues.of(body);
    this.scope =
        name ->
            switch (name) {
              case "body" -> values;
              case "headers" -> response.headers();
              case "page" -> page;
              default -> JsonValues.of(cursor);
            };
  }

  /** Several JSON values, as in NDJSON, are read as a list. */
  static Json body(Response response) {
    try {
      List<Json> values = BodyFormats.any(response.body(), contentType(response));
      return values.size() == 1 ? values.get(0) : Json.of(values);
    } catch (Problem e) {
      throw new InvalidInputException(String.valueOf(e.getMessage()));
    }
  }

  void forEachItem(Consumer<Draft> items) {
    if (response.body().length > 0) {
      Draft draft = new Draft(body).type(HttpPoll.DEFAULT_TYPE);
      draft.isXml = BodyFormats.isXml(response.body(), contentType(response));
      settings.mapping.ifPresentOrElse(
          mapping -> mapping.apply(draft, scope, items), () -> items.accept(draft));
    }
  }

  Json cursor(boolean isEmpty) {
    return settings.cursor.map(it -> evaluate("cursor", it, isEmpty)).orElse(Json.NULL);
  }

  /** The link or the value of {@code page} that leads on from the response; empty if none does. */
  String next(boolean isEmpty) {
    if (settings.page.isPresent()) {
      Json page = evaluate("page", settings.page.get(), isEmpty);
      return NO_PAGE.contains(page.toString()) ? "" : page.toString();
    }
    return settings
        .next
        .map(it -> evaluate("next", it, isEmpty))
        .map(given -> given.equals(Json.of(false)) ? "" : given.asText())
        .orElseGet(() -> Links.next(requireNonNullElse(response.header("Link"), "")));
  }

  /** An expression such as {@code body[0].id} fails on an empty page, which then gives null. */
  private Json evaluate(String key, Expression expression, boolean isEmpty) {
    Json value;
    try {
      value = expression.evaluate(scope);
    } catch (InvalidInputException e) {
      if (isEmpty) {
        return Json.NULL;
      }
      throw e.at(key);
    }
    if (value.length() > MAX_VALUE) {
      throw new InvalidInputException(key + ": its value is longer than 16 KB");
    }
    return value.asText().isEmpty() ? Json.NULL : value.detached();
  }

  private static String contentType(Response response) {
    return requireNonNullElse(response.header("Content-Type"), "");
  }
}
