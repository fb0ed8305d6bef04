package dev.lull.pipeline;

import static java.util.Objects.requireNonNull;

import dev.lull.cluster.Lease;
import dev.lull.cluster.Node;
import dev.lull.coalesce.Windows;
import dev.lull.concurrent.Throttle;
import dev.lull.database.Trip;
import dev.lull.text.Times;
import dev.lull.window.StoredKey;
import dev.lull.window.Turn;
import dev.lull.window.WindowChanges;
import dev.lull.window.WindowReader;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * Closes windows at their deadlines. It reads them a little ahead, so that closing one takes only
 * the trip that commits it.
 */
final class Promoter {

  static final int BATCH = 2000;

  private static final int BATCH_CHARS = 4 << 20;
  private static final Duration AHEAD = Duration.ofMillis(200);

  private static final Duration REST = Duration.ofMillis(100);
  private static final Duration POLL_WHILE_OPEN = Duration.ofSeconds(1);

  private final Node node;

  /** Among several nodes one reads the table, or they would race for every window. */
  private final Lease reading;

  private final Throttle fullScan = new Throttle(Duration.ofSeconds(1));
  private final NavigableSet<Due> upcoming =
      new TreeSet<>(Comparator.comparing(Due::at).thenComparing(due -> due.key.key().id()));

  /** Every window that wakes up to here is in {@code upcoming}, so scans start here. */
  private Instant horizon = Instant.EPOCH;

  /** The first to wake after that. */
  private Instant nextWake = Instant.EPOCH;

  private Instant scannedAt = Instant.EPOCH;
  private Instant lookedAt = Instant.EPOCH;
  private Instant restUntil = Instant.EPOCH;
  private boolean hadPeers;
  private int limit = BATCH;

  private record Due(Instant at, StoredKey key) {}

  Promoter(Node node, Runnable wake) {
    this.node = node;
    this.reading = node.lease("promoter", wake);
  }

  /** How many windows one turn may close. */
  void limit(int windows) {
    limit = windows;
  }

  /** Adds a scan to the reads, if one is due. Run the result once they have been sent. */
  Runnable scan(Turn turn, Trip reads, WindowChanges changes) {
    Instant now = turn.now();
    noticeChanges(now);
    if (!upcoming.isEmpty() || now.isBefore(restUntil) || now.isBefore(nextScan())) {
      return () -> {};
    }
    Instant until = now.plus(AHEAD);
    // Starting at the horizon skips the index entries of closed windows, which await vacuum. Now
    // and then it starts over, for windows that another node did not live to close. A peer
    // that meets a conflict leaves its short windows to this one too, hence the overlap.
    Instant from =
        fullScan.allows()
            ? Instant.EPOCH
            : hadPeers ? Times.earlier(horizon, now.minus(AHEAD.multipliedBy(2))) : horizon;
    Supplier<List<WindowReader.Waking>> waking =
        new WindowReader(turn.catalog()).waking(reads, from, until, limit);
    Supplier<List<Instant>> after = WindowReader.firstWakeAfter(reads, until);
    return () -> {
      List<WindowReader.Waking> found = waking.get();
      boolean cutShort =
          found.size() == limit
              || found.stream().mapToLong(one -> one.key().window().size()).sum() >= BATCH_CHARS;
      scannedAt = now;
      horizon = cutShort ? found.get(found.size() - 1).wakeAt() : until;
      nextWake = cutShort ? horizon : after.get().stream().findFirst().orElse(Instant.MAX);
      for (WindowReader.Waking one : found) {
        if (!expect(one.key())) {
          changes.postpone(one.key());
        }
      }
    };
  }

  /** Closes what is due, in deadline order, and notes each window that it takes on. */
  void promote(Turn turn, WindowChanges changes, List<UUID> taken) {
    Windows windows = new Windows(changes);
    long chars = 0;
    while (!upcoming.isEmpty()
        && !upcoming.first().at.isAfter(turn.now())
        && taken.size() < limit
        && chars < BATCH_CHARS) {
      Due due = requireNonNull(upcoming.pollFirst());
      StoredKey key = changes.current(due.key);
      Instant flushAt = key.flushAt();
      if (flushAt == null) {
        continue;
      }
      if (!flushAt.isAfter(due.at)) {
        taken.add(key.windowId());
        chars += key.window().size();
        changes.releases().counts().promoted(Duration.between(flushAt, turn.now()));
        windows.expire(changes.add(key).key());
      } else if (!expect(key)) {
        changes.postpone(key);
      }
    }
  }

  /** Notes an open window's deadline. Returns false if that is left to a later scan. */
  boolean expect(StoredKey key) {
    Instant flushAt = key.window().flushAt();
    if (flushAt.isAfter(soon())) {
      nextWake = Times.earlier(nextWake, flushAt);
      return false;
    }
    Due due = new Due(flushAt, key);
    upcoming.remove(due);
    upcoming.add(due);
    return true;
  }

  /** Windows that close by then are kept track of in memory. */
  private Instant soon() {
    return reads() ? horizon : node.now().plus(AHEAD);
  }

  /** Windows that close by then are sure to be closed here, so their events are worth keeping. */
  Instant horizon() {
    return reads() ? horizon : Instant.EPOCH;
  }

  /** Takes on no window for a moment. */
  void rest() {
    restUntil = node.now().plus(REST);
  }

  /** For when what it has read may no longer be so. */
  void startOver() {
    upcoming.clear();
    horizon = Instant.EPOCH;
    nextWake = Instant.EPOCH;
  }

  Duration untilDue() {
    Instant now = node.now();
    noticeChanges(now);
    Instant due = upcoming.isEmpty() ? Times.later(nextScan(), restUntil) : upcoming.first().at;
    return Duration.between(now, Times.earlier(Times.later(due, now), now.plusSeconds(1)));
  }

  private Instant nextScan() {
    if (!reads()) {
      return Instant.MAX;
    }
    // Another node may open a window at any time. Alone, polling is only a safety net.
    Instant wanted =
        node.hasPeers()
            ? horizon
            : Times.earlier(
                nextWake.minus(AHEAD.dividedBy(2)),
                scannedAt.plus(
                    nextWake.equals(Instant.MAX) ? node.pollInterval() : POLL_WHILE_OPEN));
    return Times.later(horizon, wanted);
  }

  /** What it has read says nothing once the clock is set back, or a peer has come or gone. */
  private void noticeChanges(Instant now) {
    if (now.isBefore(lookedAt) || hadPeers != node.hasPeers()) {
      hadPeers = node.hasPeers();
      restUntil = Instant.EPOCH;
      startOver();
    }
    lookedAt = now;
  }

  private boolean reads() {
    return !node.hasPeers() || reading.isHeld();
  }
}
