package dev.lull.sink.pull;

import dev.lull.sink.delivery.queue.Delivery;
import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.concurrent.MemoryReservation;
import dev.lull.support.http.Problem;
import dev.lull.support.json.Json;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Extracts that ask for the same thing at the same time, and so share one read and its memory.
 * Nothing is reserved until there are events to read.
 */
final class CallGroup {

  private static final Duration LONGEST_WAIT_FOR_MEMORY = Duration.ofSeconds(30);

  final PullCall.Extract extract;
  final List<PullCall> calls;
  private final MemoryBudget budget;
  private final String owner;
  private @Nullable MemoryReservation reservation;
  private long reserved;

  CallGroup(PullCall.Extract extract, List<PullCall> calls, MemoryBudget budget, String sink) {
    this.extract = extract;
    this.calls = calls;
    this.budget = budget;
    this.owner = "sink " + sink;
  }

  /**
   * The first events that there is memory for: all of them, or else a small batch. If even that
   * must wait, it gives none, and {@code wake} runs once the wait is over.
   */
  List<Delivery> reserveFor(List<Delivery> events, Runnable wake) {
    if (reservation != null && !reservation.isGranted()) {
      throw Problem.overloaded();
    }
    if (reserved >= cost(events.subList(0, 1))) {
      return within(reserved, events);
    }
    if (reserve(events).isGranted()) {
      return events;
    }
    var unused =
        reserve(within(MemoryBudget.SMALL_RESERVATION, events))
            .granted()
            .orTimeout(LONGEST_WAIT_FOR_MEMORY.toMillis(), TimeUnit.MILLISECONDS)
            .whenComplete((granted, late) -> wake.run());
    return List.of();
  }

  boolean isWaitingForMemory() {
    return reservation != null && !reservation.granted().isDone();
  }

  /** How many events they can take. Callers without a lease all get the same batch. */
  int mostEvents() {
    int batches = extract.lease() == null ? 1 : calls.size();
    return Math.min(extract.limit() * batches, PullCall.MAX_BATCH);
  }

  /**
   * Sends the batches, and returns the calls that got none. Only the memory of the answers' bytes
   * is kept, until the slowest caller has them.
   */
  List<PullCall> reply(List<Json> batches) {
    MemoryReservation held = reservation;
    AtomicInteger unsent = new AtomicInteger(batches.size());
    Runnable sent =
        () -> {
          if (unsent.decrementAndGet() == 0) {
            releaseMemory();
          }
        };
    int served = extract.lease() == null ? calls.size() : batches.size();
    for (int at = 0; at < batches.size(); at++) {
      PullCall.reply(
          extract.lease() == null ? calls : List.of(calls.get(at)), batches.get(at), sent);
    }
    if (held != null) {
      held.shrinkTo(batches.stream().mapToLong(Json::byteLength).sum());
    }
    return calls.subList(served, calls.size());
  }

  void fail(Problem problem) {
    releaseMemory();
    calls.forEach(call -> call.exchange().fail(problem));
  }

  void releaseMemory() {
    if (reservation != null) {
      reservation.close();
    }
  }

  private MemoryReservation reserve(List<Delivery> events) {
    releaseMemory();
    reserved = cost(events);
    reservation = budget.reserve(owner, reserved);
    return reservation;
  }

  /** The first event, and as many of the next as cost no more than this together with it. */
  private static List<Delivery> within(long bytes, List<Delivery> events) {
    int count = 1;
    long size = events.get(0).event().size();
    while (count < events.size()
        && MemoryBudget.cost(size + events.get(count).event().size(), count + 1) <= bytes) {
      size += events.get(count++).event().size();
    }
    return events.subList(0, count);
  }

  private static long cost(List<Delivery> events) {
    return MemoryBudget.cost(
        events.stream().mapToLong(delivery -> delivery.event().size()).sum(), events.size());
  }
}
