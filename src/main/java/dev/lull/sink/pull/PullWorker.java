package dev.lull.sink.pull;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.lull.sink.delivery.SinkContext;
import dev.lull.sink.delivery.queue.Backlog;
import dev.lull.sink.delivery.queue.Delivery;
import dev.lull.sink.delivery.queue.Queuing;
import dev.lull.sink.delivery.queue.SinkClock;
import dev.lull.support.concurrent.Loop;
import dev.lull.support.concurrent.Throttle;
import dev.lull.support.http.Endpoint;
import dev.lull.support.http.Problem;
import dev.lull.support.json.Json;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * The loop of a pull sink on one node. It answers requests, and keeps long polls waiting without a
 * thread or memory. On the node that holds the sink's lease it also keeps the backlog up to date.
 */
final class PullWorker implements Queuing {

  private static final int MAX_WAITING = 1000;

  /** An extract waits for at most this many pages of the log to be queued. */
  private static final int CATCH_UP_PAGES = 10;

  /** How often a long poll looks for its client, and for events that it was not told of. */
  private static final Duration POLL_INTERVAL = Duration.ofMillis(250);

  private final PullSink sink;
  private final Backlog backlog;
  private final SinkContext context;
  private final PullReader reader;
  private final PullBatches batches;
  private final PullOutcomes outcomes;

  private final Loop job;
  private final Queue<PullCall> arrived = new ConcurrentLinkedQueue<>();
  private final List<PullCall> waiting = new ArrayList<>();
  private final List<CallGroup> waitingForMemory = new ArrayList<>();
  private final Throttle clientChecks = new Throttle(POLL_INTERVAL.dividedBy(2));
  private final Throttle polling = new Throttle(POLL_INTERVAL.dividedBy(2));
  private final Throttle leaseChecks = new Throttle(POLL_INTERVAL);
  private volatile boolean stopping;
  private volatile boolean closed;
  private boolean mayHaveMore;

  /** When to look for batches whose leases have run out. */
  private Instant nextLeaseEnd = Instant.EPOCH;

  PullWorker(PullSink sink, Backlog backlog, SinkContext context) {
    this.sink = sink;
    this.backlog = backlog;
    this.context = context;
    this.reader = new PullReader(backlog, sink.policy(), context.database());
    this.batches = new PullBatches(backlog, context.reader());
    PullFailures failures =
        new PullFailures(sink.target(), sink.policy().retries(), context.reader());
    this.outcomes = new PullOutcomes(backlog, context.database(), failures);
    this.job = context.threads().job("Sink " + backlog.name(), this::runOnce);
  }

  @Override
  public void start() {
    backlog.start(job);
  }

  @Override
  public Backlog backlog() {
    return backlog;
  }

  @Override
  public Map<String, Endpoint> routes() {
    return sink.routes(this::add);
  }

  @Override
  public void hangUp() {
    stopping = true;
    job.wake();
  }

  @Override
  public void close() {
    stopping = true;
    job.close();
    closed = true;
    serve(false);
    backlog.lease().withdraw();
  }

  private void add(PullCall call) {
    arrived.add(call);
    job.wake();
    if (closed && arrived.remove(call)) {
      call.exchange().fail(new Problem(503, "the sink is stopping or restarting; ask again"));
    }
  }

  private Duration runOnce() {
    serve(mayHaveMore || backlog.isBehind() || polling.allows());
    mayHaveMore = false;
    Duration idle = Loop.UNTIL_WOKEN;
    if (backlog.lease().isHeld()) {
      mayHaveMore =
          backlog
              .round(
                  round ->
                      backlog.replayAndExpire(round, key -> false) || !round.queued().isEmpty())
              .orElse(true);
      idle = mayHaveMore ? Duration.ZERO : backlog.idle();
    }
    failLapsed();
    if (!backlog.lease().isHeld() && waiting.isEmpty()) {
      backlog.invalidate();
    }
    idle = Times.shorter(idle, SinkClock.until(nextLeaseEnd, backlog.clock().read().now()));
    long now = System.nanoTime();
    for (PullCall call : waiting) {
      long nanos = Math.min(call.deadline() - now, POLL_INTERVAL.toNanos());
      idle = Times.shorter(idle, Duration.ofNanos(Math.max(0, nanos)));
    }
    return idle;
  }

  private void failLapsed() {
    if (!nextLeaseEnd.isAfter(backlog.clock().read().now())) {
      nextLeaseEnd = outcomes.failLapsed();
    }
  }

  /** Marks go first, since they free the next events of their entities for the extracts. */
  private void serve(boolean waitingToo) {
    List<PullCall> marks = new ArrayList<>();
    List<PullCall> extracts = new ArrayList<>();
    for (PullCall call = arrived.poll(); call != null; call = arrived.poll()) {
      if (call.ask() instanceof PullCall.Extend extend) {
        answer(call, () -> outcomes.extend(extend));
      } else {
        (call.ask() instanceof PullCall.Mark ? marks : extracts).add(call);
      }
    }
    mark(marks);
    // A batch that is leased to a client which has left would use up an attempt of its events.
    boolean checksAll = clientChecks.allows();
    endWaits(call -> (checksAll || call.wantsLease()) && call.clientHasLeft());
    if (waitingToo || !marks.isEmpty()) {
      extracts.addAll(0, waiting);
      waiting.clear();
    }
    extract(extracts);
    long now = System.nanoTime();
    endWaits(call -> stopping || now - call.deadline() >= 0);
    refuseExcessWaits();
  }

  private void mark(List<PullCall> calls) {
    if (calls.isEmpty()) {
      return;
    }
    try {
      List<Supplier<Json>> answers =
          outcomes.mark(calls.stream().map(call -> (PullCall.Mark) call.ask()).toList());
      for (int at = 0; at < calls.size(); at++) {
        answer(calls.get(at), answers.get(at));
      }
    } catch (RuntimeException | OutOfMemoryError e) {
      calls.forEach(call -> call.exchange().fail(Problem.of(e)));
    }
  }

  private static void answer(PullCall call, Supplier<Json> answer) {
    try {
      PullCall.reply(List.of(call), answer.get(), () -> {});
    } catch (RuntimeException | OutOfMemoryError e) {
      call.exchange().fail(Problem.of(e));
    }
  }

  private void extract(List<PullCall> calls) {
    Deque<CallGroup> groups = new ArrayDeque<>();
    waitingForMemory.removeIf(
        group -> (stopping || !group.isWaitingForMemory()) && groups.add(group));
    calls.stream()
        .collect(groupingBy(call -> (PullCall.Extract) call.ask(), LinkedHashMap::new, toList()))
        .forEach((extract, alike) -> groups.add(group(extract, alike)));
    try {
      if (!groups.isEmpty()) {
        catchUp();
      }
      while (!groups.isEmpty()) {
        CallGroup group = groups.element();
        try {
          List<PullCall> unserved = extract(group);
          if (!unserved.isEmpty()) {
            groups.add(group(group.extract, unserved));
          }
        } catch (Problem problem) {
          group.fail(problem);
        }
        groups.remove();
      }
    } catch (RuntimeException | OutOfMemoryError e) {
      // All groups fail, since each would wait for the database only to fail alike.
      groups.forEach(group -> group.fail(Problem.of(e)));
    }
  }

  /** Lets a caller see an event as soon as any node has acknowledged it. */
  private void catchUp() {
    context.log().refresh();
    for (int page = 0; page < CATCH_UP_PAGES && backlog.isBehind(); page++) {
      backlog.round(round -> round);
    }
    // The node that granted a lease may be gone, so each node that is asked looks now and then.
    if (leaseChecks.allows()) {
      nextLeaseEnd = Instant.EPOCH;
    }
    failLapsed();
  }

  /** Answers the calls or makes them wait. Returns those that are left for another read. */
  private List<PullCall> extract(CallGroup group) {
    List<Json> answers = List.of();
    // All that is found may have expired, or another node may take it first.
    while (answers.isEmpty()) {
      PullReader.Found found = reader.find(group.extract, group.mostEvents());
      if (found.isEmpty()) {
        group.releaseMemory();
        waiting.addAll(group.calls);
        return List.of();
      }
      List<Delivery> events = found.events();
      List<Delivery> fitting = events.isEmpty() ? events : group.reserveFor(events, job::wake);
      if (fitting.isEmpty() && !events.isEmpty()) {
        if (stopping) {
          throw Problem.overloaded();
        }
        waitingForMemory.add(group);
        return List.of();
      }
      answers = batches.handOut(group.extract, found, fitting);
    }
    Duration lease = group.extract.lease();
    if (lease != null) {
      nextLeaseEnd = Times.earlier(nextLeaseEnd, backlog.clock().read().now().plus(lease));
    }
    return group.reply(answers);
  }

  /** Answers some of the waiting calls with nothing. */
  private void endWaits(Predicate<PullCall> isOver) {
    waiting.removeIf(
        call -> {
          boolean over = isOver.test(call);
          if (over) {
            PullCall.reply(List.of(call), PullBatches.EMPTY, () -> {});
          }
          return over;
        });
  }

  private void refuseExcessWaits() {
    while (waiting.size() > MAX_WAITING) {
      waiting
          .remove(waiting.size() - 1)
          .exchange()
          .fail(
              new Problem(
                  503, MAX_WAITING + " requests are already waiting for this sink's events"));
    }
  }

  private CallGroup group(PullCall.Extract extract, List<PullCall> calls) {
    return new CallGroup(extract, calls, context.budget(), backlog.name());
  }
}
