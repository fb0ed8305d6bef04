package dev.lull.sink.delivery.push;

import dev.lull.sink.delivery.SinkContext;
import dev.lull.sink.delivery.queue.Backlog;
import dev.lull.sink.delivery.queue.Delivery;
import dev.lull.sink.delivery.queue.DeliveryQueue;
import dev.lull.sink.delivery.queue.LanePrefix;
import dev.lull.sink.delivery.queue.QueueClass;
import dev.lull.sink.delivery.queue.Queuing;
import dev.lull.sink.delivery.queue.SinkClock;
import dev.lull.sink.delivery.queue.StoredSink;
import dev.lull.support.concurrent.Loop;
import dev.lull.support.database.DatabaseException;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The loop of a push sink, on the node that holds its lease. Each step is one round: it plans in
 * memory, commits in one round trip, and applies what it has read.
 */
final class PushWorker implements Queuing {

  private static final Logger log = LoggerFactory.getLogger(PushWorker.class);

  private static final Duration STOP_GRACE = Duration.ofSeconds(10);

  /** A round fails if the sink has changed meanwhile, so the last one gets several tries. */
  private static final int LAST_ROUNDS = 3;

  /** After failures that lasted this long, the first success makes all retries due. */
  private static final Duration OUTAGE = Duration.ofSeconds(15);

  private final PushSink sink;
  private final Backlog backlog;
  private final Loop loop;
  private final PushStateMachine machine;
  private final Payloads payloads;
  private final Dispatcher dispatcher;
  private final Lookahead lookahead;
  private final DueReader due;

  /**
   * What a round does, as far as memory must follow it.
   *
   * @param recorded how many of the dispatcher's results it records
   * @param queued the new events that it queues
   * @param lanes gives the lanes that it has read, once it has committed
   */
  private record Plan(
      int recorded, List<Delivery> queued, Supplier<List<LanePrefix>> lanes, boolean probes) {}

  PushWorker(PushSink sink, Backlog backlog, SinkContext context) {
    this.sink = sink;
    this.backlog = backlog;
    this.loop = context.threads().job("Sink " + backlog.name(), this::runOnce);
    this.machine = new PushStateMachine(sink.policy().retries());
    this.payloads = new Payloads(context.reader(), context.budget());
    this.dispatcher = new Dispatcher(sink, backlog, context, machine, payloads, loop::wake);
    this.lookahead = new Lookahead(sink);
    this.due = new DueReader(sink, dispatcher, lookahead);
  }

  @Override
  public Backlog backlog() {
    return backlog;
  }

  @Override
  public void start() {
    backlog.start(loop);
  }

  /** Lets the attempts in flight end, and records them, so that they are not repeated. */
  @Override
  public void close() {
    machine.stop();
    dispatcher.drain(STOP_GRACE);
    loop.close();
    try {
      for (int round = 0; round < LAST_ROUNDS && !dispatcher.results().isEmpty(); round++) {
        runOnce();
      }
    } catch (DatabaseException e) {
      log.warn("Sink {} may repeat its last deliveries: {}", backlog.name(), e.getMessage());
    }
    dispatcher.close();
    backlog.lease().withdraw();
  }

  private Duration runOnce() {
    if (!backlog.lease().isHeld()) {
      machine.leaseLost();
      backlog.invalidate();
      dispatcher.dropReady();
      return Loop.UNTIL_WOKEN;
    }
    try {
      Optional<Plan> committed = backlog.roundAsHolder(this::loaded, this::plan);
      committed.ifPresent(this::apply);
      return committed.isPresent() ? sleepTime() : Duration.ZERO;
    } catch (RuntimeException | VirtualMachineError failure) {
      // The reader may have moved past lanes that never reached the dispatcher.
      backlog.invalidate();
      throw failure;
    }
  }

  /** The sink's row has been read afresh, so all that was read of its queue is out of date. */
  private void loaded(StoredSink stored) {
    machine.loaded(stored.paused(), stored.failingSince(), backlog.clock().read().now());
    dispatcher.loaded(stored.version());
    stored.queueClasses().forEach(due::expect);
    due.rewind();
  }

  private Plan plan(Backlog.Round round) {
    DeliveryQueue queue = round.queue();
    List<Result> results = dispatcher.results();
    record(round, results);
    recordHealth(round);
    List<Delivery> queued = round.queued();
    noteQueued(queued);
    if (backlog.replayAndExpire(round, dispatcher::holds)) {
      due.expectAll();
    }

    Instant now = queue.time().now();
    if (!dispatcher.nextProbe().isAfter(now)) {
      return new Plan(results.size(), queued, due.readProbe(queue, machine.startProbe(now)), true);
    }
    boolean reads = machine.state().sendsWhatIsDue();
    return new Plan(results.size(), queued, reads ? due.readDue(queue) : List::of, false);
  }

  private void record(Backlog.Round round, List<Result> results) {
    Settlement settlement = new Settlement(sink, round);
    results.forEach(settlement::add);
    settlement.write();
    due.expectRetryAt(settlement.firstRetry());
    for (Result result : results) {
      if (lookahead.goesOn(result)) {
        continue;
      }
      for (LanePrefix lane : result.shipment().lanes()) {
        // The lane's next head is in one of these two classes.
        due.expect(lane.head().queueClass());
        due.expect(lane.head().firstClass());
      }
    }
  }

  private void recordHealth(Backlog.Round round) {
    Instant before = round.stored().failingSince();
    Instant since = machine.failingSince();
    round.setFailingSince(since);
    DeliveryQueue queue = round.queue();
    if (before != null
        && !before.equals(since)
        && before.plus(OUTAGE).isBefore(queue.time().now())) {
      log.info("Sink {} takes events again", backlog.name());
      queue.makeRetriesDue();
      due.expect(QueueClass.RETRIES);
    }
  }

  private void noteQueued(List<Delivery> queued) {
    if (queued.isEmpty()) {
      return;
    }
    machine.eventQueued();
    queued.forEach(delivery -> due.expect(delivery.queueClass()));
    if (sink.policy().supersedes()) {
      // The round has made due the failing heads that these events supersede.
      due.expect(QueueClass.RETRIES);
    }
  }

  private void apply(Plan plan) {
    dispatcher.recorded(plan.recorded, lookahead::goesOn);
    dispatcher.extend(plan.queued);
    List<LanePrefix> lanes =
        plan.lanes.get().stream().filter(lane -> !dispatcher.holds(lane.key())).toList();
    // A list loads all of its events with one query anyway.
    if (sink.listSize() == 1) {
      payloads.prefetch(lanes.stream().flatMap(sink::likelyToBeSent).toList());
    }
    dispatcher.add(lanes, plan.probes);
    if (dispatcher.takeNeedsRewind()) {
      due.rewind();
    }
    dispatcher.startAttempts();
  }

  private Duration sleepTime() {
    PushState state = machine.state();
    if (state == PushState.STOPPING) {
      return Loop.UNTIL_WOKEN;
    }
    Instant now = backlog.clock().read().now();
    Instant nextRead = state.sendsWhatIsDue() ? due.nextRead(now) : Instant.MAX;
    return Times.shorter(
        backlog.idle(), SinkClock.until(Times.earlier(nextRead, dispatcher.nextProbe()), now));
  }
}
