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

  /** A route under a sink's name. */
  static String path(String sink, Section section, Key<String> key) {
    String suffix = section.require(key).replaceAll("^/+|/+$", "");
    if (!suffix.matches("[\\w.~/-]*")) {
      throw section.error(key, "a path may have only letters, digits and . _ ~ - /");
    }
    return "/" + sink + "/" + suffix;
  }

  /** A sink at work on this node. */
  interface Running extends AutoCloseable {

    /** Comes once any sink that this one replaces has been closed. Requests may come before it. */
    void start();

    /** For a sink without a backlog: there may be new events. Returns at once. */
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
