package dev.lull.sink.delivery.push;

import dev.lull.rules.event.Envelope;
import dev.lull.sink.delivery.SinkThreads;
import dev.lull.sink.delivery.Transport;
import dev.lull.sink.delivery.queue.Backlog;
import dev.lull.sink.delivery.queue.DeliveryQueue;
import dev.lull.sink.delivery.queue.Matches;
import dev.lull.sink.delivery.queue.QueueClass;
import dev.lull.sink.delivery.queue.SinkClock;
import dev.lull.support.concurrent.Loop;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The runs that one sink has in hand: waiting for a slot, being sent, or sent and not yet recorded.
 * It starts attempts as slots come free, and never waits for the database.
 */
final class InFlight {

  /** Runs are read this far ahead of each slot, so that no slot waits for the next round. */
  private static final int EVENTS_PER_SLOT = 16;

  /** How soon results are recorded at the latest, and a hang or a lost lease is noticed. */
  private static final Duration TICK = Duration.ofMillis(50);

  private final Transport transport;
  private final Sender sender;
  private final SinkHealth health;
  private final ReadyRuns ready;
  private final ConcurrencyLimiter slots;
  private final SinkClock clock;
  private final SinkThreads threads;
  private final BooleanSupplier leaseIsHeld;
  private final Runnable wakeWorker;
  private final Loop timer;
  private final int capacity;

  private final Map<Long, LanePrefix> inHand = new HashMap<>();
  private final List<Result> results = new ArrayList<>();
  private long size;
  private boolean open;
  private boolean stopped;
  private Instant nextStart = Instant.EPOCH;
  private Instant nextTick = Instant.MAX;

  InFlight(
      PushSink sink, Backlog backlog, SinkHealth health, SinkThreads threads, Runnable wakeWorker) {
    this.transport = sink.transport();
    this.sender = new Sender(backlog.name(), transport);
    this.health = health;
    this.ready = new ReadyRuns(sink);
    this.clock = backlog.clock();
    this.threads = threads;
    this.leaseIsHeld = backlog.lease()::isStillHeld;
    this.wakeWorker = wakeWorker;
    this.slots = new ConcurrencyLimiter(transport, health);
    this.timer = new Loop("Sending to sink " + backlog.name(), threads.timers(), this::tick);
    this.capacity = transport.concurrency() * Math.max(EVENTS_PER_SLOT, 2 * sink.listSize());
  }

  /** How many events are worth having ready. */
  int capacity() {
    return capacity;
  }

  synchronized int ready() {
    return ready.events();
  }

  synchronized int readyRuns(int flow) {
    return ready.runs(flow);
  }

  /** About how many characters it has in hand. */
  synchronized long size() {
    return size;
  }

  synchronized @Nullable LanePrefix inHand(long key) {
    return inHand.get(key);
  }

  synchronized boolean isSending() {
    return !slots.areAllFree();
  }

  synchronized void setOpen(boolean open) {
    this.open = open && !stopped;
  }

  synchronized void add(int flow, LanePrefix run) {
    ready.add(flow, run);
    inHand.put(run.key(), run);
    size += run.size();
  }

  /**
   * Lets new events join their lanes' runs. If {@code allInHand}, the others start runs of their
   * own.
   */
  synchronized void follow(Matches followed, Instant now, boolean allInHand) {
    for (DeliveryQueue.Entry entry : followed.entries()) {
      LanePrefix held = inHand.get(entry.key());
      Envelope event = followed.envelope(entry);
      if (event == null) {
        Optional.ofNullable(held).ifPresent(run -> run.setWhole(false));
        continue;
      }
      Delivery delivery = new Delivery(event, 0, DeliveryQueue.NO_LIMIT, event.createdAt());
      if (held == null && allInHand) {
        LanePrefix run =
            new LanePrefix(
                new LanePrefix.Head(
                    entry.event(), entry.key(), entry.flow(), entry.flow(), now, null));
        run.add(delivery);
        run.setWhole(true);
        add(entry.flow(), run);
      } else if (held != null && ready.extend(entry.key(), delivery)) {
        size += event.event().size();
      }
    }
  }

  /** Forgets the runs that wait for a slot, and lets none of the others go on. */
  synchronized void dropReady() {
    ready.clear().forEach(this::forget);
    inHand.values().forEach(LanePrefix::markStale);
  }

  /** Results stay, and their lanes wait, until they are {@link #recorded}. */
  synchronized List<Result> results() {
    return List.copyOf(results);
  }

  synchronized void recorded(int count) {
    List<Result> done = results.subList(0, count);
    done.forEach(result -> result.shipment().runs().forEach(this::forget));
    done.clear();
  }

  /** Starts as many attempts as may start now. */
  void startAttempts() {
    for (Shipment next = next(); next != null; next = next()) {
      Shipment first = next;
      threads.senders().execute(() -> sendFrom(first));
    }
  }

  /** Starts no more attempts, gives those under way a while to end, and then ends them. */
  synchronized void stop(Duration grace) {
    stopped = true;
    open = false;
    awaitIdle(grace);
    slots.cancelAll();
    awaitIdle(Duration.ofSeconds(1));
  }

  void close() {
    timer.close();
    transport.close();
  }

  /** Keeps the thread for as long as there is something to send. */
  private void sendFrom(Shipment first) {
    Thread thread = Thread.currentThread();
    for (Shipment shipment = first; shipment != null; ) {
      shipment.outgoing().onCancel(thread::interrupt);
      shipment = finish(sender.send(shipment));
    }
  }

  private synchronized @Nullable Shipment finish(Result result) {
    slots.free(result, ready.events() > 0);
    // Only what is in flight is cancelled, so no interrupt that was meant for it can come later.
    Thread.interrupted();
    results.add(result);
    if (result.kind() == Result.Kind.ANSWERED) {
      health.answered(result.shipment(), result.attempt(), clock.read().now());
    }
    Shipment next = next();
    // While plenty is ready, results gather so that one round records many.
    if (next == null || ready.events() <= capacity / 2) {
      wakeWorker.run();
    }
    if (stopped) {
      notifyAll();
    }
    return next;
  }

  private synchronized @Nullable Shipment next() {
    SinkClock.Time time = clock.read();
    Instant now = time.now();
    Shipment shipment = ready.events() > 0 && mayStart(now) ? choose(time) : null;
    if (shipment != null) {
      slots.take(shipment);
      if (!shipment.deliveries().isEmpty()) {
        // Starting a little late does not lower the rate, and a pause saves up no burst.
        Duration spacing = transport.spacing();
        nextStart = (nextStart.plus(spacing).isBefore(now) ? now : nextStart).plus(spacing);
      }
    }
    if (nextTick(now).isBefore(nextTick)) {
      nextTick = nextTick(now);
      timer.start();
    }
    return shipment;
  }

  private @Nullable Shipment choose(SinkClock.Time time) {
    Instant now = time.now();
    boolean isDown = health.isDown();
    Shipment next =
        ready.take(
            flow -> (!isDown || flow == QueueClass.PROBES) && slots.admit(flow, now),
            slots::heldBy,
            time);
    return next == null && !isDown && slots.admitNewest(now)
        ? ready.takeNewest(slots::isNewerThanAll, time)
        : next;
  }

  private boolean mayStart(Instant now) {
    return open
        && !now.isBefore(nextStart)
        && !now.isBefore(health.quietUntil())
        && leaseIsHeld.getAsBoolean();
  }

  private Instant nextTick(Instant now) {
    Instant next = slots.areAllFree() ? Instant.MAX : now.plus(TICK);
    if (ready.events() > 0) {
      for (Instant time : List.of(nextStart, health.quietUntil(), ready.nextList())) {
        next = time.isAfter(now) ? Times.earlier(next, time) : next;
      }
    }
    return next;
  }

  private synchronized Duration tick() {
    // The lease counts as lost here before another node may take it and send the same events.
    if (!leaseIsHeld.getAsBoolean()) {
      slots.cancelAll();
    }
    if (!results.isEmpty()) {
      wakeWorker.run();
    }
    Instant now = clock.read().now();
    nextTick = Instant.MIN;
    startAttempts();
    nextTick = nextTick(now);
    return SinkClock.until(nextTick, now);
  }

  private void forget(LanePrefix run) {
    inHand.remove(run.key());
    size -= run.size();
  }

  private void awaitIdle(Duration limit) {
    long deadline = System.nanoTime() + limit.toNanos();
    try {
      while (!slots.areAllFree() && deadline - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
