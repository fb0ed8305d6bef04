package dev.lull.support.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.eclipse.jetty.util.UrlEncoded;
import org.jspecify.annotations.Nullable;

/** All of a request but its body, whether it is being served or was saved in a file. */
public interface RequestHead {

  String method();

  /** The path as it was sent, with its escapes. */
  String rawPath();

  @Nullable String rawQuery();

  @Nullable String header(String name);

  /** Each value of a header that may be repeated, in order. */
  default List<String> headerValues(String name) {
    return Optional.ofNullable(header(name)).stream().toList();
  }

  /** The headers by lower-case name. */
  Map<String, String> headers();

  boolean isFromThisMachine();

  /** The query parameters. A repeated one has its first value. */
  default Map<String, String> query() {
    Map<String, String> query = new LinkedHashMap<>();
    String written = rawQuery();
    try {
      if (written != null) {
        UrlEncoded.decodeTo(written, query::putIfAbsent, UTF_8);
      }
    } catch (IllegalArgumentException e) {
      // The parser's message is left out, since it quotes the query, which may hold a token.
      throw new Problem(400, "the query string is not valid; write a % as %25");
    }
    return query;
  }

  /** A query parameter, unless it is left out or empty. */
  default Optional<String> query(String name) {
    return Optional.ofNullable(query().get(name)).filter(value -> !value.isEmpty());
  }
}
