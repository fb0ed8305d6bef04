package dev.lull.engine.promote;

import static java.util.stream.Collectors.toSet;

import dev.lull.engine.cluster.Node;
import dev.lull.engine.window.Releases;
import dev.lull.engine.window.StoredKey;
import dev.lull.engine.window.WindowChanges;
import dev.lull.engine.window.WindowReader;
import dev.lull.engine.window.WriteTransaction;
import dev.lull.engine.write.Claims;
import dev.lull.engine.write.DueQueue;
import dev.lull.engine.write.Suspects;
import dev.lull.engine.write.Turns;
import dev.lull.engine.write.Upcoming;
import dev.lull.rules.coalesce.Windows;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.IntConsumer;

/**
 * Closes the windows of one queue at their deadlines, in that order. What fails is narrowed down
 * until one window is left.
 */
public final class Promoter {

  private static final Duration REST = Duration.ofMillis(100);

  /** How soon to look again at a window that another turn is working on. */
  private static final Duration RETRY = Duration.ofMillis(1);

  private final Node node;
  private final Turns turns;
  private final Upcoming upcoming;
  private final DueQueue queue;
  private final Suspects suspects;

  /** Told after each step how many windows it took on, which other turns may then have. */
  private final IntConsumer stepped;

  /** The windows that the present step has taken on. */
  private List<StoredKey> taken = List.of();

  private int limit = WindowReader.BATCH;
  private Instant restedAt = Instant.EPOCH;

  public Promoter(
      Node node,
      Turns turns,
      Upcoming upcoming,
      DueQueue queue,
      Suspects suspects,
      IntConsumer stepped) {
    this.node = node;
    this.turns = turns;
    this.upcoming = upcoming;
    this.queue = queue;
    this.suspects = suspects;
    this.stepped = stepped;
  }

  /** Returns how long there is nothing to do, unless an earlier deadline comes up. */
  public Duration runOnce() {
    Instant now = node.now();
    taken = List.of();
    try {
      if (!nextDue(now).isAfter(now)) {
        promote();
      }
    } catch (RuntimeException | VirtualMachineError failure) {
      upcoming.startOver();
      if (!narrowDown(failure)) {
        throw failure;
      }
    } finally {
      stepped.accept(taken.size());
    }
    Instant after = node.now();
    boolean heldUp = taken.isEmpty() && !nextDue(after).isAfter(now);
    return queue.alarm.set(after, heldUp ? after.plus(RETRY) : nextDue(after));
  }

  private Instant nextDue(Instant now) {
    return now.isBefore(restedAt) ? queue.first() : Times.later(queue.first(), restedAt.plus(REST));
  }

  private void promote() {
    try (Claims.Claim claim = turns.claims().open()) {
      turns.run((turn, changes) -> closeWhatIsDue(turn, changes, claim));
    }
    suspects.closed(takenIds());
    limit = taken.isEmpty() ? limit : Math.min(2 * limit, WindowReader.BATCH);
  }

  /** The windows leave their queue once the turn has committed. */
  private List<StoredKey> closeWhatIsDue(
      WriteTransaction turn, WindowChanges changes, Claims.Claim claim) {
    taken = claimDue(turn.now(), claim);
    if (!turn.mayGuess()) {
      Set<UUID> keyIds = taken.stream().map(key -> key.key().id()).collect(toSet());
      upcoming.reread(turn, keyIds);
      taken = queue.dueBy(turn.now()).filter(key -> keyIds.contains(key.key().id())).toList();
    }
    Windows windows = new Windows(changes);
    for (StoredKey key : taken) {
      changes.releases().counts().promoted(Duration.between(key.window().flushAt(), turn.now()));
      windows.expire(changes.add(key).key());
    }
    return taken;
  }

  private List<StoredKey> claimDue(Instant now, Claims.Claim claim) {
    List<StoredKey> claimed = new ArrayList<>();
    Iterator<StoredKey> due = queue.dueBy(now).iterator();
    long chars = 0;
    while (claimed.size() < limit && chars < WindowReader.BATCH_CHARS && due.hasNext()) {
      StoredKey key = due.next();
      List<Object> needs =
          key.window().size() > Releases.LARGE_WINDOW
              ? List.of(key.key().id(), Claims.Scarce.LARGE_WINDOW)
              : List.of(key.key().id());
      if (claim.mayHave(needs)) {
        claim.add(needs);
        claim.add(key.entity().stream().toList());
        claimed.add(key);
        chars += key.window().size();
      }
    }
    return claimed;
  }

  /** Returns false if no window can be at fault. */
  private boolean narrowDown(Throwable failure) {
    List<UUID> failed =
        failure instanceof Releases.WindowFailed one ? List.of(one.window()) : takenIds();
    if (failed.isEmpty() || !Turns.mayBeOfAWindow(failure)) {
      restedAt = node.now();
      return false;
    }
    limit = Math.max(1, taken.size() / 2);
    if (failed.size() == 1) {
      // So that a passing shortage does not cost a healthy window all its tries.
      restedAt = node.now();
      suspects.blame(failed.get(0), failure);
    }
    return true;
  }

  private List<UUID> takenIds() {
    return taken.stream().map(StoredKey::windowId).toList();
  }
}
