package dev.lull.source.google;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLEncoder;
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
        Arrays.stream(segments).map(segment -> "/" + escape(segment)).collect(joining()), "");
  }

  /** Adds a parameter, unless its value is empty, as a first page's token is. */
  public Query with(String name, Object value) {
    String text = value.toString();
    return text.isEmpty()
        ? this
        : new Query(
            path, parameters + (parameters.isEmpty() ? "?" : "&") + name + "=" + escape(text));
  }

  @Override
  public String toString() {
    return path + parameters;
  }

  private static String escape(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
