package dev.lull.sink.delivery;

import dev.lull.support.config.Key;
import dev.lull.support.config.Section;
import dev.lull.support.http.Endpoint;
import java.util.Map;

/** The part of a sink that depends on its type. Reading it starts nothing. */
public interface SinkType {

  String target();

  /** Whether the sink owes its events until they are taken, and so has a backlog. */
  default boolean queues() {
    return true;
  }

  Running open(Sink sink, SinkContext context);

  /** Reads a setting that names a route under the sink's own path. */
  static String path(String sink, Section section, Key<String> key) {
    String suffix = section.require(key).replaceAll("^/+|/+$", "");
    if (!suffix.matches("[\\w.~/-]*")) {
      throw section.error(key, "a path may have only letters, digits and . _ ~ - /");
    }
    return "/" + sink + "/" + suffix;
  }

  /** A sink that runs on this node. */
  interface Running extends AutoCloseable {

    /** This is called once the sink that it replaces has closed. Requests may arrive earlier. */
    void start();

    /** Tells a sink without a backlog that there may be new events. It must return at once. */
    default void logGrew() {}

    default Map<String, Endpoint> routes() {
      return Map.of();
    }

    /** Ends requests that would otherwise stay open. */
    default void hangUp() {}

    @Override
    void close();
  }
}
