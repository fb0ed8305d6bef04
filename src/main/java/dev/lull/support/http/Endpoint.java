package dev.lull.support.http;

/** A route. It is called on a selector thread, so it hands anything slow to another. */
@FunctionalInterface
public interface Endpoint {

  /** Answers now or later. What it throws is answered as a problem. */
  void serve(Exchange exchange);
}
