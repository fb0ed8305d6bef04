package dev.lull.sink.delivery;

/**
 * One entry of {@code sinks}.
 *
 * @param fingerprint a text that changes whenever the settings do
 */
public record Sink(String name, String type, Filter filter, SinkType kind, String fingerprint) {

  /** Where its events go, with nothing secret. */
  public String target() {
    return kind.target();
  }
}
