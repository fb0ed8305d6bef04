package dev.lull.engine.promote;

import static java.util.Objects.requireNonNull;

import dev.lull.engine.cluster.Node;
import dev.lull.engine.window.DeadlineScan;
import dev.lull.engine.window.Scheduled;
import dev.lull.engine.write.WriteRunner;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Finds the windows and watched keys that are about to fall due, and knows when to look again. It
 * hears of the deadlines that this node commits, and polls for those of other nodes.
 *
 * <p>The index that it reads is on {@code wake_at}, which an event does not postpone, so that
 * extending a window writes to no index. The scanner postpones the rows that it finds to have woken
 * early. Only {@link #expect} may be called from another thread than the promoter's.
 */
final class DeadlineScanner {

  /** How far a scan reads ahead. This bounds how often the scanner postpones rows. */
  private static final Duration READ_AHEAD = Duration.ofMillis(100);

  /**
   * How long before its deadline a window is read, so that only the commit comes after it. With the
   * database 1 ms away, this cuts the median lateness by 40%.
   */
  static final Duration LEAD = Duration.ofMillis(20);

  /** How far a scan looks back, for short windows that other nodes have opened since the last. */
  private static final Duration OVERLAP = Duration.ofMillis(250);

  /** Other scans skip the start of the index, which is full of closed windows until a vacuum. */
  private static final Duration FULL_SCAN_EVERY = Duration.ofSeconds(1);

  private final Node node;
  private final WriteRunner runner;
  private final Runnable wakePromoter;

  /** The earliest known time at which a window needs attention that the last scan did not give. */
  private final AtomicReference<Instant> nextWake = new AtomicReference<>(Instant.EPOCH);

  private Instant firstWakeOfLastScan = Instant.EPOCH;
  private Instant lastScanAt = Instant.EPOCH;
  private Instant lastFullScanAt = Instant.EPOCH;
  private Instant nextPollAt = Instant.EPOCH;

  /** Rows in the order of their deadlines, which hold only in this cache epoch. */
  record Upcoming(Deque<Scheduled> rows, long epoch) {
    static Upcoming none() {
      return new Upcoming(new ArrayDeque<>(), -1);
    }

    Instant firstDeadline() {
      return rows.isEmpty() ? Instant.MAX : rows.element().deadline();
    }
  }

  DeadlineScanner(Node node, WriteRunner runner, Runnable wakePromoter) {
    this.node = node;
    this.runner = runner;
    this.wakePromoter = wakePromoter;
  }

  /** Makes sure of a scan in time for this deadline. */
  void expect(Instant deadline) {
    if (deadline.isBefore(nextWake.getAndAccumulate(deadline, Times::earlier))) {
      wakePromoter.run();
    }
  }

  Instant nextWake() {
    return requireNonNull(nextWake.get());
  }

  /** When to scan again, given the windows that are left from the last scan. */
  Instant nextScan(Upcoming left, Instant now) {
    if (now.isBefore(lastScanAt)) {
      // The clock was set back.
      return now;
    }
    Instant wake = nextWake();
    return wake.isBefore(left.firstDeadline())
        ? Times.earlier(wake.minus(LEAD), nextPollAt)
        : nextPollAt;
  }

  /** Reads the next batch of windows, except those of the given keys. */
  Upcoming scan(Collection<UUID> except) {
    Instant from = startOfScan(node.now());
    DeadlineScan scan =
        runner.run(
            (transaction, changes) -> {
              Instant until = transaction.now().plus(READ_AHEAD);
              DeadlineScan found = DeadlineScan.read(transaction, from, until, except);
              found.wokeEarly().forEach(changes::postpone);
              return found;
            });
    firstWakeOfLastScan = scan.firstWake();
    nextWake.accumulateAndGet(scan.nextWake(), Times::earlier);
    return new Upcoming(new ArrayDeque<>(scan.due()), scan.epoch());
  }

  /** Notes that a scan begins, and returns the earliest {@code wake_at} that it must cover. */
  private Instant startOfScan(Instant now) {
    // A deadline that is committed from here on may be missed by this scan, so it stays expected.
    Instant expected = requireNonNull(nextWake.getAndSet(Instant.MAX));
    boolean full = now.isBefore(lastScanAt) || !now.isBefore(lastFullScanAt.plus(FULL_SCAN_EVERY));
    lastScanAt = now;
    nextPollAt = now.plus(node.pollInterval().dividedBy(10));
    if (full) {
      lastFullScanAt = now;
      return Instant.EPOCH;
    }
    return Times.earlier(Times.earlier(expected, firstWakeOfLastScan), now.minus(OVERLAP));
  }
}
