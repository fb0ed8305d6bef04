package dev.lull.delivery;

/** One entry of {@code sinks}. */
public record Sink(String name, String type, Filter filter, SinkType outlet) {

  /** Where its events go, with nothing secret. */
  public String target() {
    return outlet.target();
  }
}
