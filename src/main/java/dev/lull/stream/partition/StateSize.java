package dev.lull.stream.partition;

import dev.lull.rules.coalesce.Arrival;
import dev.lull.rules.coalesce.Route;
import dev.lull.rules.event.Event;
import dev.lull.rules.watch.Signal;
import dev.lull.rules.watch.WatchKind;
import dev.lull.support.kafka.TopicLimits;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells whether an event, with all that is stored beside it, fits the stream's own topics. */
final class StateSize {

  /** An upper bound on a row's or a message's size, apart from its event and its key. */
  static final int OVERHEAD_BYTES = 8 << 10;

  /** The most bytes that a character of a name can take, escaped. */
  private static final int MAX_BYTES_PER_CHAR = 8;

  private StateSize() {}

  static boolean fits(
      TopicLimits limits, Route route, @Nullable String group, List<Signal> signals) {
    Event event = route.event();
    long names = (long) event.size() - event.data().length() - event.meta().length();
    long others =
        OVERHEAD_BYTES
            + (route instanceof Arrival arrival ? arrival.rule().policy().maxStateBytes() : 0)
            + MAX_BYTES_PER_CHAR * (2 * names + (group == null ? 0 : group.length()));
    for (Signal signal : signals) {
      others =
          Math.max(
              others,
              OVERHEAD_BYTES
                  + MAX_BYTES_PER_CHAR * (long) signal.key().key().length()
                  + (signal.watch().kind() instanceof WatchKind.Threshold threshold
                      ? Long.BYTES * threshold.count()
                      : 0));
    }
    // A character takes at most three bytes, so most events need not be measured.
    return others + 3L * event.size() <= limits.maxContentBytes()
        || others + event.data().byteLength() + event.meta().byteLength()
            <= limits.maxContentBytes();
  }
}
