package dev.lull.engine.promote;

import dev.lull.engine.cluster.Lease;
import dev.lull.engine.cluster.Node;
import dev.lull.engine.promote.DeadlineScanner.Upcoming;
import dev.lull.engine.window.Scheduled;
import dev.lull.engine.write.Claims;
import dev.lull.engine.write.FailingWindows;
import dev.lull.engine.write.RulesInForce;
import dev.lull.engine.write.WriteFailures;
import dev.lull.engine.write.WriteRunner;
import dev.lull.support.concurrent.Loop;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Closes windows and fires watches at their deadlines, in that order and in batches. Only the node
 * that holds the promotion lease does so, or nodes would race for every window. A batch that fails
 * is halved until the window at fault is found, which then goes to the {@link SoloPromoter}.
 */
public final class Promoter implements AutoCloseable {

  private static final Duration IDLE = Duration.ofSeconds(1);

  /** How soon to look again at windows that another transaction is working on. */
  private static final Duration WHILE_CLAIMED = Duration.ofMillis(5);

  /** Promotion is behind while a window is overdue by this much. */
  private static final Duration BEHIND = Duration.ofMillis(500);

  private static final int BATCH_CHARS = 4 << 20;

  private final Node node;
  private final RulesInForce rules;
  private final Claims claims;
  private final Progress progress;
  private final Loop loop = new Loop("promotion", this::runOnce);
  private final Loop soloLoop =
      new Loop("promotion of large or failing windows", this::runSoloOnce);
  private final DeadlineScanner scanner;
  private final WindowCloser closer;
  private final SoloPromoter solo;
  private @Nullable Lease lease;
  private boolean heldLease;
  private Upcoming upcoming = Upcoming.none();

  /** Hears of each step, after the step has given up its claims. */
  public interface Progress {
    /** Gives how many windows the step closed if promotion is behind, and 0 if it is not. */
    void stepped(int closedWhileBehind);
  }

  public Promoter(
      Node node,
      RulesInForce rules,
      WriteRunner runner,
      Claims claims,
      FailingWindows failing,
      Progress progress) {
    this.node = node;
    this.rules = rules;
    this.claims = claims;
    this.progress = progress;
    this.scanner = new DeadlineScanner(node, runner, loop::wake);
    this.closer = new WindowCloser(runner, scanner);
    this.solo = new SoloPromoter(node, claims, scanner, closer, failing, soloLoop::wake);
    this.lease = bid();
  }

  public void start() {
    loop.start();
    soloLoop.start();
  }

  /** Tells the promoter of a deadline that this node has committed. */
  public void expect(Instant deadline) {
    scanner.expect(deadline);
  }

  /** Scans if it is time, closes one batch, and returns how long there is nothing to do. */
  public Duration runOnce() {
    int closed = 0;
    try {
      if (!holdsLease()) {
        return IDLE;
      }
      Instant now = node.now();
      if (!scanner.nextScan(upcoming, now).isAfter(now)) {
        upcoming = scanner.scan(solo.keyIds());
      }
      closed = closeDue(node.now());
      return untilNextStep(node.now(), closed);
    } finally {
      progress.stepped(isBehind(node.now()) ? closed : 0);
    }
  }

  /** One step of the {@link SoloPromoter}. */
  public Duration runSoloOnce() {
    try {
      return solo.runOnce();
    } finally {
      // The main loop reports the next step, so that requests which waited for the claim go on.
      loop.wake();
    }
  }

  @Override
  public void close() {
    loop.close();
    soloLoop.close();
  }

  /** A node that cannot read the rules in force leaves the lease to one that can. */
  private boolean holdsLease() {
    if (lease != null && rules.needUpgrade()) {
      lease.close();
      lease = null;
    } else if (lease == null && !rules.needUpgrade()) {
      lease = bid();
    }
    boolean holds = lease != null && lease.isHeld();
    if (holds && !heldLease) {
      // The last holder may have been the only node with a source, whose keys must not fire here.
      rules.watchOnce();
    }
    heldLease = holds;
    return holds;
  }

  private Lease bid() {
    return node.lease("promotion", loop::wake);
  }

  /** Returns how many windows were in the batch. */
  private int closeDue(Instant now) {
    try (Claims.Claim claim = claims.open()) {
      List<Scheduled> batch = new ArrayList<>();
      long chars = 0;
      while (chars < BATCH_CHARS && !upcoming.firstDeadline().isAfter(now)) {
        Scheduled key = upcoming.rows().remove();
        if (key.isLarge()) {
          solo.add(key, upcoming.epoch());
        } else if (WindowCloser.claim(claim, key)) {
          batch.add(key);
          chars += key.size();
        } else {
          scanner.expect(now.plus(WHILE_CLAIMED).plus(DeadlineScanner.LEAD));
        }
      }
      if (!batch.isEmpty()) {
        closeOrSplit(batch);
      }
      return batch.size();
    }
  }

  private void closeOrSplit(List<Scheduled> batch) {
    try {
      closer.close(batch, upcoming.epoch());
    } catch (RuntimeException | VirtualMachineError failure) {
      if (!WriteFailures.canBlameWindow(failure)) {
        throw failure;
      }
      if (batch.size() == 1) {
        solo.add(batch.get(0), upcoming.epoch());
      } else {
        closeOrSplit(batch.subList(0, batch.size() / 2));
        closeOrSplit(batch.subList(batch.size() / 2, batch.size()));
      }
    }
  }

  private Duration untilNextStep(Instant now, int closed) {
    Instant next = Times.earlier(scanner.nextScan(upcoming, now), upcoming.firstDeadline());
    if (next.isAfter(now)) {
      return Duration.between(now, next);
    }
    // A backlog of windows that are all claimed must not be scanned in a tight loop.
    return closed == 0 && upcoming.rows().isEmpty() ? WHILE_CLAIMED : Duration.ZERO;
  }

  private boolean isBehind(Instant now) {
    return Times.earlier(upcoming.firstDeadline(), scanner.nextWake()).isBefore(now.minus(BEHIND));
  }
}
