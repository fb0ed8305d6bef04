package dev.lull.source;

import dev.lull.config.Section;
import dev.lull.event.Incoming;

/** The last step of every source, before rules, storage and logs see an event. */
public final class Screen {

  private Screen() {}

  public static Screen read(Section source) {
    return new Screen();
  }

  /** The event as it is to be submitted. */
  public Incoming apply(Incoming incoming) {
    return incoming;
  }
}
