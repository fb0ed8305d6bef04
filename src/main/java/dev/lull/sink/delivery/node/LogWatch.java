package dev.lull.sink.delivery.node;

import dev.lull.sink.delivery.EventReader;
import dev.lull.sink.delivery.Filter;
import dev.lull.sink.delivery.SinkContext;
import dev.lull.sink.delivery.SinkType;
import dev.lull.sink.delivery.queue.Backlog;
import dev.lull.sink.delivery.queue.Matches;
import dev.lull.sink.delivery.queue.Queuing;
import dev.lull.support.concurrent.Loop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Looks at each new stretch of the log once, and wakes only the sinks that may take something in
 * it.
 */
final class LogWatch {

  /**
   * Sinks that are further behind read on by themselves, and do not keep the others from what is
   * new.
   */
  private static final int MAX_LAG = 100_000;

  private final SinkContext context;
  private long position;

  LogWatch(SinkContext context) {
    this.context = context;
    this.position = context.log().head();
  }

  Duration runOnce(Collection<SinkType.Running> sinks) {
    long head = context.log().head();
    List<Backlog> following = new ArrayList<>();
    for (SinkType.Running sink : sinks) {
      sink.logGrew();
      Queuing.backlogOf(sink).filter(backlog -> backlog.state() != null).ifPresent(following::add);
    }
    if (following.isEmpty() || position > head || position < head - MAX_LAG) {
      position = head;
      following.forEach(backlog -> backlog.pass(head, head, Set.of()));
    } else if (position < head) {
      EventReader.Page page =
          context.reader().after(position, head, Matches.PAGE_EVENTS, Matches.PAGE_CHARS);
      Set<Filter.Labels> labels = new HashSet<>();
      page.entries().forEach(entry -> labels.add(Filter.Labels.of(entry.envelope())));
      // What cannot be read is each sink's to deal with.
      long after = page.unreadable() ? page.through() : position;
      following.forEach(backlog -> backlog.pass(after, page.through(), labels));
      position = page.through();
    }
    return position < head ? Duration.ZERO : Loop.UNTIL_WOKEN;
  }
}
