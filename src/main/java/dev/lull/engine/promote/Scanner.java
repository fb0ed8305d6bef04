package dev.lull.engine.promote;

import dev.lull.engine.cluster.Node;
import dev.lull.engine.write.Turns;
import dev.lull.engine.write.Upcoming;
import java.time.Duration;
import java.time.Instant;

/** Keeps the {@link Upcoming} windows read, beside the promoters, so that none waits for a read. */
public final class Scanner {

  private final Node node;
  private final Turns turns;
  private final Upcoming upcoming;

  /** False after a failure. The promoter then reads the events, and can find the one at fault. */
  private boolean withEvents = true;

  public Scanner(Node node, Turns turns, Upcoming upcoming) {
    this.node = node;
    this.turns = turns;
    this.upcoming = upcoming;
  }

  /** Returns how long there is nothing to do, unless an earlier deadline comes up. */
  public Duration runOnce() {
    Instant now = node.now();
    upcoming.noticeChanges(now);
    if (!upcoming.nextScan().isAfter(now)) {
      scan();
    }
    return upcoming.alarm.set(node.now(), upcoming.nextScan());
  }

  private void scan() {
    try {
      turns.run(
          (turn, changes) -> {
            if (!turn.mayGuess()) {
              // What the first try was to postpone has not been.
              upcoming.startOver();
            }
            upcoming.scan(turn, changes, withEvents);
            return true;
          });
      withEvents = true;
    } catch (RuntimeException | VirtualMachineError failure) {
      upcoming.startOver();
      if (!withEvents || !Turns.mayBeOfAWindow(failure)) {
        throw failure;
      }
      withEvents = false;
    }
  }
}
