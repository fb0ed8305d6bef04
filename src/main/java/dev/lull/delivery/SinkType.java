package dev.lull.delivery;

import dev.lull.config.Setting;
import dev.lull.http.Endpoint;
import java.util.Map;
import java.util.Optional;

/** The part of a sink that depends on its type. Reading it starts nothing. */
public interface SinkType {

  String target();

  /** Whether the sink owes its events until they are taken, and so has a backlog. */
  default boolean queues() {
    return true;
  }

  Running open(Sink sink, SinkContext context);

  /** A route under a sink's name. */
  static String path(String sink, Optional<Setting> written, String otherwise) {
    String suffix = written.map(Setting::text).orElse(otherwise).replaceAll("^/+|/+$", "");
    if (!suffix.matches("[\\w.~/-]*")) {
      throw written.orElseThrow().error("a path may have only letters, digits and . _ ~ - /");
    }
    return "/" + sink + "/" + suffix;
  }

  /** A sink at work on this node. */
  interface Running extends AutoCloseable {

    /** There may be something new to do. Returns at once. */
    void wake();

    default Map<String, Endpoint> routes() {
      return Map.of();
    }

    /** Ends requests that would otherwise stay open, so that the server can stop. */
    default void hangUp() {}

    @Override
    void close();
  }
}
