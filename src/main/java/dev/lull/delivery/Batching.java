package dev.lull.delivery;

import dev.lull.config.Section;
import dev.lull.config.Setting;
import java.time.Duration;
import java.util.Optional;

/**
 * How events are gathered into lists.
 *
 * @param size the most events in a list
 * @param linger how long a list that is not full waits for more
 * @param byEntity whether a list has the events of only one entity
 * @param threshold while fewer than this wait, they go one by one
 */
public record Batching(int size, Duration linger, boolean byEntity, int threshold) {

  public static final int MAX_SIZE = 1000;

  /** Reads a sink's {@code batch}. */
  public static Optional<Batching> read(Section sink) {
    return sink.find("batch").map(Setting::section).map(Batching::of);
  }

  private static Batching of(Section section) {
    Optional<Setting> by = section.find("by");
    if (by.isPresent() && !by.get().text().equals("entity")) {
      throw by.get().error("the only choice is entity");
    }
    Batching batching =
        new Batching(
            section.find("size").map(size -> size.integer(1, MAX_SIZE)).orElse(100),
            section.find("wait").map(Setting::duration).orElse(Duration.ZERO),
            by.isPresent(),
            1);
    section.rejectUnknownKeys();
    return batching;
  }
}
