package dev.lull.sink.delivery.push;

import dev.lull.sink.delivery.SinkContext;
import dev.lull.sink.delivery.queue.Backlog;
import dev.lull.sink.delivery.queue.Delivery;
import dev.lull.sink.delivery.queue.LanePrefix;
import dev.lull.sink.delivery.queue.QueueClass;
import dev.lull.sink.delivery.queue.SinkClock;
import dev.lull.support.concurrent.Loop;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Starts a sink's attempts as others end, and collects their results for the worker to record.
 *
 * <p>It holds a lane from when the worker has read it until the result of its attempt has been
 * committed. It never holds a lane twice, and that is what keeps each lane in order.
 */
final class Dispatcher {

  /** While attempts are in flight, results are recorded and the lease is checked this often. */
  private static final Duration TICK = Duration.ofMillis(50);

  /** How long nothing is sent after an attempt could not be made, as for want of a thread. */
  private static final Duration AFTER_NOT_SENT = Duration.ofMillis(500);

  private final PushSink sink;
  private final Backlog backlog;
  private final PushStateMachine machine;
  private final Payloads payloads;
  private final Runnable wakeWorker;
  private final Sender sender;
  private final Executor senders;
  private final Loop timer;

  // This object's lock guards all of the following.
  private final ConcurrencyLimiter limiter;
  private final ReadyLanes ready;
  private final List<Result> results = new ArrayList<>();

  /** The keys of the lanes that are ready, in flight, or among the results. */
  private final Set<Long> held = new HashSet<>();

  /** Held lanes whose rows may have changed since they were read, as by a skip or an erasure. */
  private final Set<Long> stale = new HashSet<>();

  /** The ready lane that is to go as a probe. */
  private @Nullable LanePrefix probe;

  private long sinkVersion;
  private boolean needsRewind;
  private Instant nextTick = Instant.MAX;

  Dispatcher(
      PushSink sink,
      Backlog backlog,
      SinkContext context,
      PushStateMachine machine,
      Payloads payloads,
      Runnable wakeWorker) {
    this.sink = sink;
    this.backlog = backlog;
    this.machine = machine;
    this.payloads = payloads;
    this.wakeWorker = wakeWorker;
    this.sender = new Sender(backlog.name(), sink.transport(), payloads, context.budget());
    this.senders = context.threads().senders();
    this.timer =
        new Loop("The timer of sink " + backlog.name(), context.threads().timers(), this::tick);
    this.limiter = new ConcurrencyLimiter(sink, backlog.filter().takesSeveralSources());
    this.ready = new ReadyLanes(sink, limiter);
  }

  synchronized boolean holds(long laneKey) {
    return held.contains(laneKey);
  }

  synchronized int readyEvents() {
    return ready.events();
  }

  synchronized int readyLanes(QueueClass queueClass) {
    return ready.lanes(queueClass);
  }

  /** When the worker should read a lane to probe with. */
  synchronized Instant nextProbe() {
    return ready.events() > 0 ? Instant.MAX : machine.nextProbe(!limiter.isIdle());
  }

  /** Adds lanes, none of which may be held already. A probe has at most one. */
  synchronized void add(List<LanePrefix> lanes, boolean asProbe) {
    for (LanePrefix lane : lanes) {
      held.add(lane.key());
      ready.add(lane);
      probe = asProbe ? lane : probe;
    }
    dropReadyUnlessSending();
  }

  synchronized void extend(List<Delivery> justQueued) {
    justQueued.forEach(ready::extend);
  }

  /** The sink's row has been read afresh, so all lanes that were read before may have changed. */
  synchronized void loaded(long version) {
    sinkVersion = version;
    dropReady();
    stale.addAll(held);
    if (!machine.state().sendsProbes()) {
      limiter.endQuiet();
    }
  }

  /** The results that have not been {@linkplain #recorded recorded}, oldest first. */
  synchronized List<Result> results() {
    return List.copyOf(results);
  }

  /**
   * The oldest results have been committed. Their lanes are let go, except those that go on with
   * their next event.
   */
  synchronized void recorded(int count, Predicate<Result> goesOn) {
    List<Result> done = results.subList(0, count);
    for (Result result : done) {
      needsRewind |= result.leavesEventsUntouched();
      LanePrefix first = result.shipment().lanes().get(0);
      if (goesOn.test(result) && !stale.contains(first.key())) {
        payloads.discard(first.head());
        ready.add(first.tail());
      } else {
        result.shipment().lanes().forEach(this::release);
      }
    }
    done.clear();
    dropReadyUnlessSending();
  }

  /**
   * Whether a lane that is still due has been let go since the last call. The reader has moved past
   * that lane, and must go back to find it.
   */
  synchronized boolean takeNeedsRewind() {
    boolean needed = needsRewind;
    needsRewind = false;
    return needed;
  }

  /** Starts as many attempts as may start now. */
  void startAttempts() {
    for (Shipment next = next(); next != null; next = next()) {
      Shipment first = next;
      try {
        senders.execute(() -> sendFrom(first));
      } catch (OutOfMemoryError noThread) {
        finish(sender.couldNotStart(first, noThread));
        wakeWorker.run();
      }
    }
  }

  /** Gives the attempts in flight a while to end, and then cancels them. */
  synchronized void drain(Duration grace) {
    dropReady();
    awaitIdle(grace);
    limiter.cancelAll();
    awaitIdle(Duration.ofSeconds(1));
  }

  void close() {
    timer.close();
    sink.transport().close();
  }

  /** Keeps its thread for as long as there is something to send. */
  private void sendFrom(Shipment first) {
    for (Shipment shipment = first; shipment != null; ) {
      shipment = finishAndTakeNext(sender.send(shipment));
    }
  }

  private synchronized @Nullable Shipment finishAndTakeNext(Result result) {
    finish(result);
    Shipment next = next();
    // While plenty is ready, results gather, so that one commit records many.
    if (next == null || ready.events() <= sink.readAhead() / 2) {
      wakeWorker.run();
    }
    return next;
  }

  private synchronized void finish(Result result) {
    Shipment shipment = result.shipment();
    Instant now = backlog.clock().read().now();
    limiter.ended(shipment);
    results.add(result);
    if (result.kind() == Result.Kind.ANSWERED) {
      Delivery head = shipment.head();
      limiter.answered(result.attempt(), now);
      machine.answered(
          result.attempt(),
          head.laneKey(),
          head.queueClass().isRetries(),
          shipment.startedAt(),
          now);
      dropReadyUnlessSending();
    } else if (result.leavesEventsUntouched()) {
      limiter.stayQuietUntil(now.plus(AFTER_NOT_SENT));
    }
    notifyAll();
  }

  /** The next attempt, which now counts as in flight, or null if none may start. */
  private synchronized @Nullable Shipment next() {
    SinkClock.Time time = backlog.clock().read();
    boolean mayStart =
        ready.events() > 0
            && machine.state().sendsProbes()
            && limiter.admitsAny(time.now())
            && backlog.lease().isStillHeld();
    Shipment.Contents contents = mayStart ? ready.take(time) : null;
    Shipment shipment = null;
    if (contents != null) {
      boolean isProbe = contents.lanes().contains(probe);
      probe = isProbe ? null : probe;
      shipment = new Shipment(contents, isProbe, time.now(), sinkVersion);
      limiter.started(shipment);
    }
    Instant tick = nextTick(time.now());
    if (tick.isBefore(nextTick)) {
      nextTick = tick;
      timer.start();
    }
    return shipment;
  }

  private synchronized Duration tick() {
    // This node gives the lease up before another may take it and send the same events.
    if (!backlog.lease().isStillHeld()) {
      limiter.cancelAll();
    }
    if (!results.isEmpty()) {
      wakeWorker.run();
    }
    Instant now = backlog.clock().read().now();
    // This keeps next() from waking the timer, which is running now.
    nextTick = Instant.MIN;
    startAttempts();
    nextTick = nextTick(now);
    return SinkClock.until(nextTick, now);
  }

  private Instant nextTick(Instant now) {
    Instant next = limiter.isIdle() ? Instant.MAX : now.plus(TICK);
    if (ready.events() > 0) {
      for (Instant time : List.of(limiter.nextStart(), ready.nextListDue())) {
        next = time.isAfter(now) ? Times.earlier(next, time) : next;
      }
    }
    return next;
  }

  /** A sink that is DOWN keeps nothing ready but its probe. One that is paused keeps nothing. */
  private void dropReadyUnlessSending() {
    PushState state = machine.state();
    boolean isOnlyProbe = probe != null && ready.events() == probe.size();
    if (!state.sendsWhatIsDue() && !(state.sendsProbes() && isOnlyProbe)) {
      dropReady();
    }
  }

  synchronized void dropReady() {
    probe = null;
    for (LanePrefix lane : ready.clear()) {
      release(lane);
      needsRewind = true;
    }
  }

  private void release(LanePrefix lane) {
    held.remove(lane.key());
    needsRewind |= stale.remove(lane.key());
    lane.deliveries().forEach(payloads::discard);
  }

  private void awaitIdle(Duration limit) {
    long deadline = System.nanoTime() + limit.toNanos();
    try {
      while (!limiter.isIdle() && deadline - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
