package dev.lull.sink.delivery;

import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import java.time.Duration;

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

  private static final Key<Integer> SIZE =
      Key.of("size", Kind.integer(1, MAX_SIZE), "The most events in a list.").orElse("100");
  private static final Key<Duration> WAIT =
      Key.of("wait", Kind.DURATION, "How long a list that is not full waits for more events.")
          .orElse("0s");
  private static final Key<String> BY =
      Key.of("by", Kind.oneOf("entity"), "With entity, a list has the events of only one entity.");

  public static final Key<Batching> KEY =
      Key.of(
          "batch",
          Kind.group(Keys.of(SIZE, WAIT, BY), Batching::read),
          "Sends several events at once, as a list that is in order for each entity.");

  private static Batching read(Section section) {
    return new Batching(
        section.require(SIZE), section.require(WAIT), section.find(BY).isPresent(), 1);
  }
}
