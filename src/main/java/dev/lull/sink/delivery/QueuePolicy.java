package dev.lull.sink.delivery;

import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;

/** The settings that every sink with a backlog has, whether it pushes or is pulled from. */
public record QueuePolicy(RetryPolicy retries, Expiry expiry, boolean supersedes) {

  private static final Key<Boolean> SUPERSEDE =
      Key.of(
              "supersede",
              Kind.FLAG,
              "Of an entity's waiting events of one type, only the newest is sent.")
          .orElse("false");

  public static final Keys KEYS = RetryPolicy.KEYS.and(Expiry.KEYS).and(SUPERSEDE);

  public static QueuePolicy read(Section section) {
    return new QueuePolicy(
        RetryPolicy.read(section), new Expiry(section), section.require(SUPERSEDE));
  }
}
