package dev.lull.delivery;

import dev.lull.cluster.Node;
import dev.lull.concurrent.Loop;
import dev.lull.concurrent.Throttle;
import dev.lull.database.DatabaseException;
import dev.lull.text.Times;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The loop of a sink with a backlog. On the one node that holds the sink's lease, each round is one
 * transaction: follow the log, record what was sent, and pick what to send next.
 */
public final class SinkWorker implements SinkType.Running {

  static final long NO_LEASE = -1;

  private static final Logger log = LoggerFactory.getLogger(SinkWorker.class);
  private static final Duration POLL = Duration.ofSeconds(1);

  private final Backlog backlog;
  private final Node node;
  private final Loop loop;
  private final Duty duty;
  private final Throttle leaseChecks = new Throttle(POLL.dividedBy(2));
  private final AtomicBoolean news = new AtomicBoolean();
  private boolean holding = true;
  private boolean more;

  /** What a round does besides following the log. For a sink whose events are fetched, nothing. */
  public interface Duty {
    Duty NONE = new Duty() {};
    Duration NOTHING_TO_DO = Duration.ofDays(1);

    /**
     * Comes before each round, and returns how long the round may be put off.
     *
     * @param news whether the log may have grown
     */
    default Duration sendAhead(boolean news) {
      return Duration.ZERO;
    }

    default void settle(DeliveryQueue ledger, long epoch) {}

    default Set<Long> beingSent() {
      return Set.of();
    }

    default void dispatch(DeliveryQueue ledger, long epoch) {}

    /** Comes instead of the others, in a round that finds another node holding the sink. */
    default void leaseLost() {}

    /** Returns how long there is nothing more to do. */
    default Duration committed() {
      return NOTHING_TO_DO;
    }

    /** Comes instead, if the round may have rolled back. */
    default void failed() {}

    default void stop() {}
  }

  /** Starts the loop. The duty is given the means to wake it. */
  public SinkWorker(Backlog backlog, Node node, Function<Runnable, Duty> duty) {
    this.backlog = backlog;
    this.node = node;
    this.loop = new Loop("sink " + backlog.sink().name(), this::runOnce);
    this.duty = duty.apply(loop::wake);
    loop.start();
  }

  @Override
  public void wake() {
    news.set(true);
    loop.wake();
  }

  /** Lets attempts that are under way finish, and records them, so that they are not repeated. */
  @Override
  public void close() {
    duty.stop();
    loop.close();
    try {
      if (holding) {
        runOnce();
      }
    } catch (DatabaseException e) {
      log.warn("Sink {} may repeat its last deliveries: {}", backlog.sink().name(), e.getMessage());
    }
  }

  private Duration runOnce() {
    if (!holding && !more && !leaseChecks.allows()) {
      return POLL;
    }
    try {
      Duration respite = duty.sendAhead(news.getAndSet(false));
      if (!more && !respite.isZero()) {
        return respite;
      }
      more = backlog.transaction(this::round);
    } catch (RuntimeException | VirtualMachineError failure) {
      duty.failed();
      throw failure;
    }
    Duration idle =
        Times.shorter(duty.committed(), holding && !backlog.expires() ? node.pollInterval() : POLL);
    return more ? Duration.ZERO : idle;
  }

  /** Returns whether there is more to follow or to expire. */
  private boolean round(DeliveryQueue ledger) {
    long epoch = lease(ledger);
    holding = epoch != NO_LEASE;
    if (!holding) {
      duty.leaseLost();
      // The holder may be a node with an older filter.
      return backlog.follow(ledger);
    }
    // Following comes first, since what was sent ahead must be queued before it can be settled.
    boolean behind = backlog.follow(ledger);
    duty.settle(ledger, epoch);
    behind |= backlog.sweep(ledger, duty.beingSent());
    duty.dispatch(ledger, epoch);
    return behind;
  }

  private long lease(DeliveryQueue ledger) {
    if (node.id().toString().equals(ledger.lease.holder())) {
      return ledger.lease.epoch();
    }
    if (ledger.lease.holderAlive() || !node.isAlive()) {
      return NO_LEASE;
    }
    ledger.sql.update(
        "UPDATE sinks SET holder = ?, epoch = epoch + 1 WHERE id = ?", node.id(), ledger.sinkId);
    return ledger.lease.epoch() + 1;
  }
}
