package dev.lull.sink.pull;

import dev.lull.sink.delivery.SinkContext;
import dev.lull.sink.delivery.queue.Backlog;
import dev.lull.sink.delivery.queue.Queuing;
import dev.lull.support.concurrent.Loop;
import dev.lull.support.concurrent.Throttle;
import dev.lull.support.http.Endpoint;
import dev.lull.support.http.Problem;
import dev.lull.support.json.Json;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * The job of a pull sink on one node. It answers requests, and keeps long polls waiting without a
 * thread or memory. On the node that holds the lease it also keeps the backlog up to date.
 */
final class PullWorker implements Queuing {

  private static final int MAX_WAITING = 1000;

  /** How often a long poll looks for its client, and for events that it was not told of. */
  private static final Duration POLL_INTERVAL = Duration.ofMillis(250);

  private final PullSink sink;
  private final Backlog backlog;
  private final SinkContext context;
  private final PullBatches batches;

  private final Loop job;
  private final Queue<PullCall> arrived = new ConcurrentLinkedQueue<>();
  private final List<PullCall> waiting = new ArrayList<>();
  private final List<CallGroup> waitingForMemory = new ArrayList<>();
  private final Throttle clientChecks = new Throttle(POLL_INTERVAL.dividedBy(2));
  private final Throttle polling = new Throttle(Duration.ofSeconds(1));
  private volatile boolean stopping;
  private volatile boolean closed;
  private boolean mayHaveMore;

  PullWorker(PullSink sink, Backlog backlog, SinkContext context) {
    this.sink = sink;
    this.backlog = backlog;
    this.context = context;
    this.batches = new PullBatches(backlog, sink.expiry(), context.reader());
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
      backlog.round(
          round ->
              mayHaveMore =
                  backlog.replayAndExpire(round, key -> false) || !round.queued().isEmpty());
      idle = mayHaveMore ? Duration.ZERO : backlog.idle();
    } else if (waiting.isEmpty()) {
      backlog.invalidate();
    }
    long now = System.nanoTime();
    for (PullCall call : waiting) {
      idle =
          Times.shorter(
              idle,
              Duration.ofNanos(
                  Math.max(0, Math.min(call.deadline() - now, POLL_INTERVAL.toNanos()))));
    }
    return idle;
  }

  private void serve(boolean waitingToo) {
    Map<PullCall.Ask, List<PullCall>> byAsk = new LinkedHashMap<>();
    if (waitingToo) {
      waiting.forEach(
          call -> byAsk.computeIfAbsent(call.ask(), first -> new ArrayList<>()).add(call));
      waiting.clear();
    }
    List<CallGroup> groups = new ArrayList<>();
    waitingForMemory.removeIf(
        group -> (stopping || !group.isWaitingForMemory()) && groups.add(group));
    for (PullCall call = arrived.poll(); call != null; call = arrived.poll()) {
      if (call.ask() instanceof PullCall.Mark) {
        groups.add(group(List.of(call)));
      } else {
        byAsk.computeIfAbsent(call.ask(), first -> new ArrayList<>()).add(call);
      }
    }
    byAsk.values().forEach(calls -> groups.add(group(calls)));
    answer(groups);

    boolean checkClients = clientChecks.allows();
    long now = System.nanoTime();
    waiting.removeIf(
        call -> {
          boolean over =
              stopping || now - call.deadline() >= 0 || (checkClients && call.clientHasLeft());
          if (over) {
            PullCall.reply(List.of(call), PullBatches.EMPTY, () -> {});
          }
          return over;
        });
    while (waiting.size() > MAX_WAITING) {
      waiting
          .remove(waiting.size() - 1)
          .exchange()
          .fail(
              new Problem(
                  503, MAX_WAITING + " requests are already waiting for this sink's events"));
    }
  }

  private CallGroup group(List<PullCall> calls) {
    return new CallGroup(calls, context.budget(), backlog.name());
  }

  private void answer(List<CallGroup> groups) {
    for (int at = 0; at < groups.size(); at++) {
      try {
        answer(groups.get(at));
      } catch (Problem problem) {
        groups.get(at).fail(problem);
      } catch (RuntimeException | OutOfMemoryError e) {
        // The other groups fail too, since each would wait for the database only to fail alike.
        groups.subList(at, groups.size()).forEach(group -> group.fail(Problem.of(e)));
        return;
      }
    }
  }

  private void answer(CallGroup group) {
    PullCall.Ask ask = group.calls.get(0).ask();
    if (ask instanceof PullCall.Mark mark) {
      group.reply(batches.markProcessed(mark.batchId()));
    } else if (ask instanceof PullCall.Extract extract) {
      if (context.node().hasPeers()) {
        context.log().refresh();
      }
      extract(extract, group);
    }
  }

  private void extract(PullCall.Extract extract, CallGroup group) {
    Optional<Json> batch = Optional.empty();
    // If all that was found has expired, there may be more behind it.
    while (batch.isEmpty()) {

      List<PullBatches.Waiting> oldest = batches.oldest(extract.types(), extract.limit());
      if (oldest.isEmpty()) {
        group.releaseMemory();
        waiting.addAll(group.calls);
        return;
      }
      List<PullBatches.Waiting> fitting = group.reserveFor(oldest, job::wake);
      if (!fitting.isEmpty()) {
        batch = batches.handOut(extract.types(), fitting);
      } else if (stopping) {
        throw Problem.overloaded();
      } else {
        waitingForMemory.add(group);
        return;
      }
    }
    group.reply(batch.get());
  }
}
