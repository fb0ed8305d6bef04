package dev.lull.delivery;

import static java.util.Objects.requireNonNullElse;

import dev.lull.cluster.Node;
import dev.lull.concurrent.Threads;
import dev.lull.concurrent.Throttle;
import dev.lull.text.InvalidInputException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The threads that make one sink's attempts, outside any transaction. */
final class InFlight {

  private static final Logger log = LoggerFactory.getLogger(InFlight.class);

  /** Parcels are read this far ahead, so that no thread waits for the next round. */
  private static final int PARCELS_PER_THREAD = 16;

  private static final long MAX_CHARS = 8 << 20;

  /** A parcel that has waited this long is read again, since it may have expired. */
  private static final Duration STALE = Duration.ofSeconds(5);

  private static final Duration STOP_GRACE = Duration.ofSeconds(10);

  private final Transport transport;
  private final SinkHealth health;
  private final Node node;
  private final Runnable wake;
  private final ThreadPoolExecutor threads;
  private final int capacity;
  private final Queue<Result> results = new ConcurrentLinkedQueue<>();
  private final Throttle recording = new Throttle(Duration.ofMillis(50));
  private final CountDownLatch stopped = new CountDownLatch(1);
  private final Lock pacing = new ReentrantLock(true);

  // These two belong to the courier's thread.
  private final Set<Long> beingSent = new HashSet<>();
  private long size;

  /** The epoch under which parcels may go out; no lease while none may. */
  private volatile long openEpoch = SinkWorker.NO_LEASE;

  private long nextStart = System.nanoTime();

  static final Attempt WITHDRAWN = Attempt.of(Attempt.Verdict.STALE, "withdrawn");

  record Result(Batch parcel, long epoch, Attempt attempt) {}

  InFlight(String sink, Transport transport, SinkHealth health, Node node, Runnable wake) {
    this.transport = transport;
    this.health = health;
    this.node = node;
    this.wake = wake;
    this.threads = Threads.pool("sending to " + sink, transport.concurrency());
    this.capacity = transport.concurrency() * PARCELS_PER_THREAD;
  }

  void send(List<Batch> parcels, long epoch) {
    openEpoch = epoch;
    long staleAt = System.nanoTime() + STALE.toNanos();
    for (Batch parcel : parcels) {
      for (Delivery delivery : parcel.deliveries()) {
        beingSent.add(delivery.id());
        size += delivery.envelope().event().size();
      }
      threads.execute(() -> finish(new Result(parcel, epoch, attempt(parcel, epoch, staleAt))));
    }
  }

  /** Results for events past {@code lastId} stay, and those events count as being sent. */
  List<Result> takeResults(long lastId) {
    List<Result> taken = new ArrayList<>();
    for (Iterator<Result> rest = results.iterator(); rest.hasNext(); ) {
      Result result = rest.next();
      if (result.parcel.deliveries().get(0).id() > lastId) {
        continue;
      }
      rest.remove();
      taken.add(result);
      for (Delivery delivery : result.parcel.deliveries()) {
        beingSent.remove(delivery.id());
        size -= delivery.envelope().event().size();
      }
    }
    return taken;
  }

  Set<Long> beingSent() {
    return beingSent;
  }

  boolean isIdle() {
    return beingSent.isEmpty();
  }

  /** Whether another parcel would not have long to wait. */
  boolean hasFew() {
    return room() > 0 && beingSent.size() < PARCELS_PER_THREAD;
  }

  int room() {
    return size >= MAX_CHARS ? 0 : Math.max(0, capacity - beingSent.size());
  }

  boolean isStopped() {
    return stopped.getCount() == 0;
  }

  /** Starts no more attempts, and gives those under way a while to end. */
  void stop() {
    stopped.countDown();
    threads.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardPolicy());
    threads.shutdown();
    try {
      if (!threads.awaitTermination(STOP_GRACE.toMillis(), TimeUnit.MILLISECONDS)) {
        threads.shutdownNow();
        threads.awaitTermination(1, TimeUnit.SECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    transport.close();
  }

  private Attempt attempt(Batch parcel, long epoch, long staleAt) {
    try {
      if (System.nanoTime() - staleAt > 0
          || !maySend(parcel, epoch)
          || !awaitRateLimit()
          || !maySend(parcel, epoch)) {
        return WITHDRAWN;
      }
      Delivery first = parcel.deliveries().get(0);
      Attempt attempt = transport.send(new Outgoing(parcel.envelopes(), !parcel.batch()));
      if (attempt.verdict() != Attempt.Verdict.DELIVERED) {
        health.failed(attempt, requireNonNullElse(first.lane(), first.id()), first.attempts() == 0);
      } else {
        health.succeeded();
      }
      return attempt;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return WITHDRAWN;
    } catch (InvalidInputException e) {
      return Attempt.of(Attempt.Verdict.HOPELESS, String.valueOf(e.getMessage()));
    } catch (RuntimeException | VirtualMachineError e) {
      log.error("An attempt to send failed in the gateway itself", e);
      return Attempt.of(Attempt.Verdict.FAILED, e.toString());
    }
  }

  /** A node that has lost its heartbeat may have lost the sink too, and would break the order. */
  private boolean maySend(Batch parcel, long epoch) {
    return epoch == openEpoch
        && node.isAlive()
        && !isStopped()
        && (parcel.probe() || !health.isDown());
  }

  /** Keeps to the rate limit. Returns false if the sink stopped meanwhile. */
  private boolean awaitRateLimit() throws InterruptedException {
    if (transport.spacing().isZero()) {
      return true;
    }
    pacing.lockInterruptibly();
    try {
      boolean hasStopped = stopped.await(nextStart - System.nanoTime(), TimeUnit.NANOSECONDS);
      // Waking a little late does not lower the rate, and a pause saves up no burst.
      long now = System.nanoTime();
      nextStart =
          (now - nextStart > transport.spacing().toNanos() ? now : nextStart)
              + transport.spacing().toNanos();
      return !hasStopped;
    } finally {
      pacing.unlock();
    }
  }

  /** While plenty is queued, results gather so that one round records many. */
  private void finish(Result result) {
    results.add(result);
    if (threads.getQueue().size() <= capacity / 4 || recording.allows()) {
      wake.run();
    }
  }
}
