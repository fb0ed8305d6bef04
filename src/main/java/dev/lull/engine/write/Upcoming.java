package dev.lull.engine.write;

import dev.lull.engine.cluster.Lease;
import dev.lull.engine.cluster.Node;
import dev.lull.engine.promote.Scanner;
import dev.lull.engine.window.Releases;
import dev.lull.engine.window.StoredKey;
import dev.lull.engine.window.WindowChanges;
import dev.lull.engine.window.WindowReader;
import dev.lull.engine.window.WriteTransaction;
import dev.lull.support.concurrent.Throttle;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The windows that are about to close. They are read a little ahead, so that closing one takes only
 * the trip that commits it. Large ones queue apart, so that they hold up no others.
 */
public final class Upcoming {

  private static final Duration AHEAD = Duration.ofMillis(200);
  private static final Duration HALF_AHEAD = AHEAD.dividedBy(2);
  private static final Duration POLL_WHILE_OPEN = Duration.ofSeconds(1);
  private static final Duration BEHIND = Duration.ofMillis(500);

  public final DueQueue ordinary;
  public final DueQueue large;

  /** That of the {@link Scanner}. */
  public final Alarm alarm;

  private final Node node;

  /** Among several nodes one reads the table, or they would race for every window. */
  private final Lease reading;

  private final Throttle fullScan = new Throttle(Duration.ofSeconds(1));

  /** Windows that close after the horizon, but whose rows wake before it, where no scan looks. */
  private final Map<UUID, StoredKey> extended = new HashMap<>();

  /** Every window that wakes before this is known, so scans start here. */
  private Instant horizon = Instant.EPOCH;

  /** The first to wake after those. It is the horizon itself if the last scan was cut short. */
  private Instant nextWake = Instant.EPOCH;

  private boolean cutShort;
  private Instant scannedAt = Instant.EPOCH;
  private Instant lookedAt = Instant.EPOCH;
  private boolean hadPeers;

  /** While a scan is under way, the keys that other turns commit, which it may or may not see. */
  private @Nullable Deque<StoredKey> duringScan;

  public Upcoming(Node node, Runnable wakeScanner, Runnable wakeOrdinary, Runnable wakeLarge) {
    this.node = node;
    this.alarm = new Alarm(wakeScanner);
    this.ordinary = new DueQueue(wakeOrdinary);
    this.large = new DueQueue(wakeLarge);
    this.reading = node.lease("promoter", wakeScanner);
  }

  /** Reads the next windows, and postpones the rows of those that wake too early. */
  @SuppressWarnings("ReferenceEquality") // Starting over replaces the list, which voids the scan.
  public void scan(WriteTransaction turn, WindowChanges changes, boolean withEvents) {
    Instant now = turn.now();
    Deque<StoredKey> meanwhile = new ArrayDeque<>();
    duringScan = meanwhile;
    WindowReader.Scan scan =
        new WindowReader(turn.catalog())
            .scan(turn, start(now), now.plus(AHEAD), cutShort ? queued() : List.of(), withEvents);
    if (duringScan != meanwhile) {
      return;
    }
    duringScan = null;
    scannedAt = now;
    cutShort = scan.nextWake().equals(scan.through());
    horizon = scan.through();
    nextWake = scan.nextWake();
    scan.windows().forEach(this::place);
    meanwhile.forEach(this::note);
    extended.values().stream().filter(key -> !expect(key)).forEach(changes::postpone);
    extended.clear();
  }

  /** Takes these keys as they are now, after another node may have changed them. */
  public void reread(WriteTransaction turn, Collection<UUID> keyIds) {
    List<StoredKey> open = new WindowReader(turn.catalog()).ofKeys(turn, keyIds);
    keyIds.forEach(this::remove);
    open.forEach(this::place);
    alarm.wakeBy(nextScan());
  }

  /** Takes a key as a turn has just committed it. */
  public void note(StoredKey key) {
    if (duringScan != null) {
      duringScan.add(key);
    }
    StoredKey known = remove(key.key().id());
    if (known == null) {
      if (key.flushAt() != null) {
        expect(key);
      }
      return;
    }
    if (key.isOlderThan(known)) {
      // A turn that closed a key which it had not claimed can tell of it after its next window.
      place(known);
    } else if (key.flushAt() != null) {
      place(key);
    }
    // There may be room for another batch now.
    alarm.wakeBy(nextScan());
  }

  /** Windows that close by then are sure to be closed here, so their events are worth keeping. */
  public Instant horizon() {
    return reads() ? horizon : Instant.EPOCH;
  }

  /** Whether an ordinary window is long overdue, be it read or not. */
  public boolean isBehind() {
    return Times.earlier(ordinary.first(), cutShort && reads() ? horizon : Instant.MAX)
        .isBefore(node.now().minus(BEHIND));
  }

  /** For when what it has read may no longer be so. */
  public void startOver() {
    ordinary.clear();
    large.clear();
    extended.clear();
    duringScan = null;
    cutShort = false;
    horizon = Instant.EPOCH;
    nextWake = Instant.EPOCH;
    alarm.wakeBy(Instant.EPOCH);
  }

  /** What it has read says nothing once the clock is set back, or a peer has come or gone. */
  public void noticeChanges(Instant now) {
    if (now.isBefore(lookedAt) || hadPeers != node.hasPeers()) {
      hadPeers = node.hasPeers();
      startOver();
    }
    lookedAt = now;
  }

  /** It reads one batch while the promoter closes another, and no further ahead. */
  public Instant nextScan() {
    if (!reads()
        || ordinary.keyIds().size() > WindowReader.BATCH
        || ordinary.chars() > WindowReader.BATCH_CHARS + Releases.LARGE_WINDOW) {
      return Instant.MAX;
    }
    // Another node may open a window at any time. Alone, polling is only a safety net.
    Duration poll = nextWake.equals(Instant.MAX) ? node.pollInterval() : POLL_WHILE_OPEN;
    return Times.later(
        horizon.minus(HALF_AHEAD),
        node.hasPeers()
            ? Instant.EPOCH
            : Times.earlier(nextWake.minus(HALF_AHEAD), scannedAt.plus(poll)));
  }

  /**
   * Starting at the horizon skips the index entries of closed windows, which await vacuum. Now and
   * then a scan starts over, for windows that another node did not live to close. A peer that meets
   * a conflict leaves its short windows to this one too, hence the overlap.
   */
  private Instant start(Instant now) {
    if (fullScan.allows()) {
      return Instant.EPOCH;
    }
    return hadPeers ? Times.earlier(horizon, now.minus(AHEAD.multipliedBy(2))) : horizon;
  }

  /** For an open window whose row wakes before the horizon. */
  private void place(StoredKey key) {
    remove(key.key().id());
    if (!expect(key) && reads()) {
      extended.put(key.key().id(), key);
    }
  }

  /** Notes an open window's deadline. Returns false if that is left to a later scan. */
  private boolean expect(StoredKey key) {
    Instant flushAt = key.window().flushAt();
    if (!flushAt.isAfter(reads() ? horizon : node.now().plus(AHEAD))) {
      (key.window().size() > Releases.LARGE_WINDOW ? large : ordinary).add(key);
      return true;
    }
    if (flushAt.isBefore(nextWake)) {
      nextWake = flushAt;
      alarm.wakeBy(nextScan());
    }
    return false;
  }

  private @Nullable StoredKey remove(UUID keyId) {
    StoredKey key = ordinary.remove(keyId);
    if (key == null) {
      key = large.remove(keyId);
    }
    return key != null ? key : extended.remove(keyId);
  }

  private List<UUID> queued() {
    return Stream.concat(ordinary.keyIds().stream(), large.keyIds().stream()).toList();
  }

  private boolean reads() {
    return !node.hasPeers() || reading.isHeld();
  }
}
