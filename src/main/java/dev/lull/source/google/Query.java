package dev.lull.source.google;

import static java.util.stream.Collectors.joining;

import dev.lull.support.expression.Escape;
import java.util.Arrays;

/** The path and parameters of a GET, escaped. */
public final class Query {

  private final String path;
  private final String parameters;

  private Query(String path, String parameters) {
    this.path = path;
    this.parameters = parameters;
  }

  public static Query to(String... segments) {
    return new Query(
        Arrays.stream(segments).map(segment -> "/" + Escape.URL.apply(segment)).collect(joining()),
        "");
  }

  /** Adds a parameter, unless its value is empty, as a first page's token is. */
  public Query with(String name, Object value) {
    String text = value.toString();
    return text.isEmpty()
        ? this
        : new Query(
            path,
            parameters + (parameters.isEmpty() ? "?" : "&") + name + "=" + Escape.URL.apply(text));
  }

  @Override
  public String toString() {
    return path + parameters;
  }
}
