package dev.lull.server;

import dev.lull.http.Endpoint;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The endpoints of one configuration, by path. A reload replaces them all at once. */
final class Routes {

  static final String INGEST = "/ingest/";

  private final Map<String, Endpoint> endpoints = new HashMap<>();

  Routes(Map<String, Endpoint> byPath) {
    byPath.forEach((path, endpoint) -> endpoints.put(withoutLastSlash(path), endpoint));
  }

  /** A source is also reached by any path below its own. */
  @Nullable Endpoint find(String path) {
    int below = path.startsWith(INGEST) ? path.indexOf('/', INGEST.length()) : -1;
    return endpoints.get(below < 0 ? withoutLastSlash(path) : path.substring(0, below));
  }

  private static String withoutLastSlash(String path) {
    return path.endsWith("/") ? path.substring(0, path.length() - 1) : path;
  }
}
