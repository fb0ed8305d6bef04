package dev.lull.sink.delivery.push;

import dev.lull.engine.cluster.Node;
import dev.lull.sink.delivery.Attempt.Verdict;
import dev.lull.sink.delivery.SinkContext;
import dev.lull.sink.delivery.queue.Backlog;
import dev.lull.sink.delivery.queue.DeliveryQueue;
import dev.lull.sink.delivery.queue.QueueClass;
import dev.lull.sink.delivery.queue.Queuing;
import dev.lull.sink.delivery.queue.SinkClock;
import dev.lull.sink.delivery.queue.SinkState;
import dev.lull.support.concurrent.Loop;
import dev.lull.support.database.DatabaseException;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The job of a sink that Lull sends to, on the node that holds its lease. Each round is one trip:
 * it queues new events, records what was sent, and reads what to send next.
 */
final class PushWorker implements Queuing {

  private static final Logger log = LoggerFactory.getLogger(PushWorker.class);

  private static final Duration UNTIL_MEMORY = Duration.ofMillis(50);
  private static final Duration STOP_GRACE = Duration.ofSeconds(10);

  private final PushSink sink;
  private final Backlog backlog;
  private final Node node;
  private final SinkHealth health;
  private final DueReader due;
  private final RunLoader loader;
  private final InFlight outbox;
  private final OutboxMemory memory;
  private final Loop job;

  /** Lanes that were found with another first event than the one in hand, as after a skip. */
  private final Set<Long> overtaken = new HashSet<>();

  private boolean wasHeld;
  private boolean wasDown;
  private boolean hasNewEvent;
  private boolean lacksMemory;
  private volatile boolean stopping;

  /** What to do once the round that is being planned has committed. */
  private Runnable afterCommit = () -> {};

  PushWorker(PushSink sink, Backlog backlog, SinkContext context) {
    this.sink = sink;
    this.backlog = backlog;
    this.health = new SinkHealth(sink.retries(), sink.transport().concurrency());
    this.due = new DueReader(sink);
    this.memory = new OutboxMemory(context.budget());
    this.loader = new RunLoader(sink, context.reader(), memory);
    this.job = context.threads().job("Sink " + backlog.name(), this::runOnce);
    this.node = context.node();
    this.outbox = new InFlight(sink, backlog, health, context.threads(), job::wake);
  }

  @Override
  public Backlog backlog() {
    return backlog;
  }

  @Override
  public void start() {
    backlog.start(job);
  }

  /** Lets attempts that are under way finish, and records them, so that they are not repeated. */
  @Override
  public void close() {
    stopping = true;
    outbox.stop(STOP_GRACE);
    job.close();
    try {
      for (int tries = 0;
          tries < 3 && backlog.lease().isHeld() && !outbox.results().isEmpty();
          tries++) {
        runOnce();
      }
    } catch (DatabaseException e) {
      log.warn("Sink {} may repeat its last deliveries: {}", backlog.name(), e.getMessage());
    }
    outbox.close();
    backlog.lease().withdraw();
    memory.close();
  }

  private Duration runOnce() {
    try {
      if (!backlog.lease().isHeld()) {
        wasHeld = false;
        backlog.invalidate();
        rewind(List.of());
        return Loop.UNTIL_WOKEN;
      }
      if (!backlog.roundAsHolder(this::reread, health::failingSince, this::plan)) {
        return Duration.ZERO;
      }
      afterCommit.run();

      outbox.startAttempts();
      return idle();
    } catch (RuntimeException | VirtualMachineError failure) {
      // Rows may have been passed over whose runs were never made.
      backlog.invalidate();
      throw failure;
    } finally {
      afterCommit = () -> {};
      memory.keep(outbox.size());
    }
  }

  private void reread(SinkState state) {
    if (!wasHeld || state.paused()) {
      health.resume(state.failingSince(), backlog.clock().read().now());
    }
    wasHeld = true;
    rewind(state.flows());
    outbox.setOpen(!state.paused());
  }

  private void rewind(List<Integer> flows) {
    outbox.dropReady();
    loader.forget();
    due.rewind(flows);
  }

  private void plan(Backlog.Round round) {
    DeliveryQueue queue = round.queue();
    boolean early = mayStartEarly(round);
    if (early) {
      outbox.follow(round.followed(), queue.time().now(), true);
      outbox.startAttempts();
    }
    List<Result> results = outbox.results();
    settle(queue, results);
    List<LanePrefix> goingOn = successors(results, queue.time().now());
    List<DeliveryQueue.Entry> entries = round.followed().entries();
    entries.forEach(entry -> due.expect(entry.flow()));
    hasNewEvent |= !entries.isEmpty();
    if (sink.supersedes() && !entries.isEmpty() && due.nextRetry().isBefore(Instant.MAX)) {
      queue.makeRetriesDue(entries);
      due.expect(QueueClass.RETRIES);
    }
    if (backlog.replayAndExpire(round, key -> outbox.inHand(key) != null)) {
      due.expectAll();
    }
    boolean mayRead = !round.isPaused() && !stopping;
    boolean probes = mayRead && !nextProbe().isAfter(queue.time().now());
    Supplier<DueReader.Found> found =
        probes ? probe(queue) : mayRead && !wasDown ? read(queue) : () -> DueReader.Found.NOTHING;
    afterCommit =
        () -> {
          outbox.recorded(results.size());
          goingOn.forEach(run -> outbox.add(run.head().flow(), run));
          if (!early) {
            outbox.follow(round.followed(), queue.time().now(), false);
          }
          take(found.get(), probes);
        };
  }

  private void settle(DeliveryQueue queue, List<Result> results) {
    List<DeliveryQueue.Dead> unreadable = loader.takeUnreadable();
    queue.giveUpOn(unreadable);
    Settlement settlement = new Settlement(sink, results, queue.time());
    settlement.write(queue);
    due.retryAt(settlement.firstRetry());
    boolean isDown = health.isDown();
    boolean startOver = isDown != wasDown || !unreadable.isEmpty() || loader.hasRoomAgain();
    wasDown = isDown;
    for (Result result : results) {
      startOver |= result.kind() == Result.Kind.UNSENT && !result.shipment().deliveries().isEmpty();
      for (LanePrefix run : result.shipment().runs()) {
        startOver |= overtaken.remove(run.key());
      }
    }
    if (startOver) {
      rewind(List.of());
    }
    if (health.takeRecovery()) {
      log.info("Sink {} takes events again", backlog.name());
      queue.makeRetriesDue();
      due.expect(QueueClass.RETRIES);
    }
  }

  /**
   * The runs that go on with their next events. The other lanes' are to be read, and so take their
   * turns behind any that the database still has.
   */
  private List<LanePrefix> successors(List<Result> results, Instant now) {
    boolean mayGoOn = sink.depth() == 1 && due.hasFoundAllDue() && !wasDown;
    List<LanePrefix> goingOn = new ArrayList<>();
    for (Result result : results) {
      for (LanePrefix run : result.shipment().runs()) {
        LanePrefix rest =
            mayGoOn && result.attempt().verdict() == Verdict.DELIVERED ? run.rest(now) : null;
        if (rest == null) {
          due.expect(run.head().flow());
          due.expect(run.head().origin());
        } else {
          goingOn.add(rest);
        }
      }
    }
    return goingOn;
  }

  private Supplier<DueReader.Found> read(DeliveryQueue queue) {
    Map<Integer, Integer> shares = due.shares(outbox, queue.time().now());
    long chars = shares.isEmpty() ? 0 : memory.reserveRead(outbox.size());
    lacksMemory = chars == 0 && !shares.isEmpty();
    if (lacksMemory) {
      // What was read ahead for one flow must not leave another with nothing.
      shares.keySet().removeIf(flow -> outbox.readyRuns(flow) > 0);
      chars = shares.isEmpty() ? 0 : memory.reserveSmallRead(outbox.size());
    }
    return chars == 0
        ? () -> DueReader.Found.NOTHING
        : due.due(queue, shares, Math.max(outbox.capacity(), 2 * sink.depth()), chars);
  }

  /**
   * Probes alternate, so that neither a run of bad events nor a stream of new ones hides the rest.
   */
  private Supplier<DueReader.Found> probe(DeliveryQueue queue) {
    boolean newest = health.probe(queue.time().now()) % 2 == 1 || hasNewEvent;
    hasNewEvent = false;
    long chars = Math.max(OutboxMemory.SMALLEST_READ, memory.reserveRead(outbox.size()));
    return due.probe(queue, newest, chars);
  }

  /**
   * Whether new events may be sent while the round that queues them is on its way. They are in the
   * log, so if it fails they are only sent again. It must be certain that nothing comes before
   * them: each lane that holds something is in hand, and no filter that this node has yet to hear
   * of could take an earlier event. A peer could have paused the sink, which only the round would
   * tell.
   */
  private boolean mayStartEarly(Backlog.Round round) {
    List<DeliveryQueue.Entry> entries = round.followed().entries();
    return !entries.isEmpty()
        && entries.size() <= outbox.capacity() - outbox.ready()
        && round.takesAll()
        && due.hasFoundAll()
        && !round.followed().hasLarge()
        && !loader.hasUnreadable()
        && !loader.hasPassedOver()
        && health.failingSince() == null
        && !round.isPaused()
        && !node.hasPeers()
        && memory.reserve(
            outbox.size() + entries.stream().mapToLong(DeliveryQueue.Entry::size).sum());
  }

  private void take(DueReader.Found found, boolean probe) {
    List<List<DueReader.Owed>> fresh = new ArrayList<>();
    for (List<DueReader.Owed> rows : found.runs()) {
      LanePrefix held = outbox.inHand(rows.get(0).key());
      if (held == null) {
        fresh.add(rows);
      } else if (held.head().event() != rows.get(0).event()) {
        overtaken.add(held.key());
      }
    }
    for (LanePrefix run : loader.load(fresh, found.cut(), outbox.size())) {
      outbox.add(probe ? QueueClass.PROBES : run.head().flow(), run);
    }
  }

  private Instant nextProbe() {
    boolean waits = outbox.ready() > 0 || (outbox.isSending() && !(hasNewEvent && wasDown));
    return waits ? Instant.MAX : health.nextProbe(hasNewEvent);
  }

  private Duration idle() {
    SinkState state = backlog.state();
    Instant now = backlog.clock().read().now();
    if (state == null || state.paused() || stopping) {
      return stopping ? Loop.UNTIL_WOKEN : backlog.idle();
    }
    if (loader.hasPassedOver()) {
      return Times.shorter(backlog.idle(), UNTIL_MEMORY);
    }
    if (loader.hasUnreadable() || (!wasDown && !due.shares(outbox, now).isEmpty())) {
      return lacksMemory ? UNTIL_MEMORY : Duration.ZERO;
    }
    Instant next = wasDown ? nextProbe() : Times.earlier(nextProbe(), due.nextRetry());
    return Times.shorter(backlog.idle(), SinkClock.until(next, now));
  }
}
