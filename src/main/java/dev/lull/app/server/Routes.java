package dev.lull.app.server;

import dev.lull.support.http.Endpoint;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The endpoints of one configuration, by path. A reload replaces them all at once. */
final class Routes {

  static final String INGEST = "/ingest/";

  private final Map<String, Endpoint> endpoints = new HashMap<>();
  private final Endpoint unknownSource;

  Routes(Map<String, Endpoint> byPath, Endpoint unknownSource) {
    this.unknownSource = unknownSource;
    byPath.forEach((path, endpoint) -> endpoints.put(withoutLastSlash(path), endpoint));
  }

  /** Finds a path's endpoint. A source also serves every path below its own. */
  @Nullable Endpoint find(String path) {
    if (!path.startsWith(INGEST)) {
      return endpoints.get(withoutLastSlash(path));
    }
    int below = path.indexOf('/', INGEST.length());
    return endpoints.getOrDefault(below < 0 ? path : path.substring(0, below), unknownSource);
  }

  private static String withoutLastSlash(String path) {
    return path.endsWith("/") ? path.substring(0, path.length() - 1) : path;
  }
}
