package dev.lull.sink.pull;

import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.concurrent.MemoryReservation;
import dev.lull.support.http.Problem;
import dev.lull.support.json.Json;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Calls that ask for the same thing at the same time, and so share one answer and its memory.
 * Nothing is reserved until there are events to read.
 */
final class CallGroup {

  private static final Duration LONGEST_WAIT_FOR_MEMORY = Duration.ofSeconds(30);

  final List<PullCall> calls;
  private final MemoryBudget budget;
  private final String owner;
  private @Nullable MemoryReservation reservation;
  private long reserved;

  CallGroup(List<PullCall> calls, MemoryBudget budget, String sink) {
    this.calls = calls;
    this.budget = budget;
    this.owner = "sink " + sink;
  }

  /**
   * The first events that there is memory for: all of them, or else a small batch. If even that
   * must wait, it gives none, and {@code wake} runs once the wait is over.
   */
  List<PullBatches.Waiting> reserveFor(List<PullBatches.Waiting> events, Runnable wake) {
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

  /** Keeps only the memory of the answer's bytes, until the slowest caller has them. */
  void reply(Json answer) {
    MemoryReservation held = reservation;
    PullCall.reply(calls, answer, this::releaseMemory);
    if (held != null) {
      held.shrinkTo(answer.byteLength());
    }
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

  private MemoryReservation reserve(List<PullBatches.Waiting> events) {
    releaseMemory();
    reserved = cost(events);
    reservation = budget.reserve(owner, reserved);
    return reservation;
  }

  /** The first event, and as many of the next as cost no more than this together with it. */
  private static List<PullBatches.Waiting> within(long bytes, List<PullBatches.Waiting> events) {
    int count = 1;
    long size = events.get(0).size();
    while (count < events.size()
        && MemoryBudget.cost(size + events.get(count).size(), count + 1) <= bytes) {
      size += events.get(count++).size();
    }
    return events.subList(0, count);
  }

  private static long cost(List<PullBatches.Waiting> events) {
    return MemoryBudget.cost(
        events.stream().mapToLong(PullBatches.Waiting::size).sum(), events.size());
  }
}
