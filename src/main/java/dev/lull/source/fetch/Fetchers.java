package dev.lull.source.fetch;

import static java.util.Objects.requireNonNull;

import dev.lull.engine.Pipeline;
import dev.lull.engine.audit.Act;
import dev.lull.engine.cluster.Lease;
import dev.lull.engine.cluster.Node;
import dev.lull.support.concurrent.Loop;
import dev.lull.support.concurrent.Scheduler;
import dev.lull.support.database.Database;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Runs the sources that fetch, each on the node that holds its lease. One loop starts and stops
 * their jobs, and passes on what operators have requested on any node.
 */
public final class Fetchers implements AutoCloseable {

  private static final Duration BETWEEN_PUSHES = Duration.ofSeconds(1);

  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(5);

  private final FetchContext context;
  private final Scheduler scheduler;
  private final Loop loop = new Loop("fetching", this::runOnce);
  private final Map<String, Lease> leases = new HashMap<>();
  private final Map<String, FetchJob> jobs = new HashMap<>();
  private final Map<String, Fetcher> lastConfigured = new ConcurrentHashMap<>();
  private final Set<String> pushed = ConcurrentHashMap.newKeySet();
  private volatile Map<String, FetchingSource> sources = Map.of();
  private volatile boolean mustReadRequests;

  private long requestsReadAt = System.nanoTime();

  public Fetchers(Database database, Node node, Pipeline pipeline) {
    this(
        new FetchContext(
            new OwnRecords(database, pipeline.events()),
            node,
            (rules, events, checkpoint) -> pipeline.submit(rules, events, List.of(), checkpoint)),
        Scheduler.unbounded("fetcher"));
  }

  Fetchers(FetchContext context, Scheduler scheduler) {
    this.context = context;
    this.scheduler = scheduler;
  }

  /** Runs these sources from now on. A source whose settings are unchanged is not disturbed. */
  public void configure(Collection<FetchingSource> next) {
    if (!next.isEmpty()) {
      List<String> names = next.stream().map(FetchingSource::name).toList();
      context.database().run(sql -> FetchControl.register(sql, names));
    }
    next.forEach(source -> lastConfigured.put(source.name(), source.fetcher()));
    sources = next.stream().collect(Collectors.toMap(FetchingSource::name, Function.identity()));
    refresh();
  }

  public void start() {
    loop.start();
  }

  /** Has a source poll now, on whichever node holds it. False if there is no such source. */
  public boolean poll(String source, Act act) {
    if (!sources.containsKey(source)) {
      return false;
    }
    context
        .database()
        .run(
            sql -> {
              FetchControl.poll(sql, source, true);
              act.record(sql, 1);
            });
    refresh();
    return true;
  }

  /**
   * Has a source poll because of a push, without waiting. All the pushes of a second cause one
   * poll.
   */
  public void pollSoon(String source) {
    if (pushed.add(source)) {
      loop.wake();
    }
  }

  /** Deletes what a source has stored, even one that is no longer configured. */
  public boolean reset(String source, Act act) {
    boolean found =
        context
            .database()
            .transaction(
                sql -> {
                  boolean stored = FetchControl.reset(sql, source);
                  act.record(sql, stored ? 1 : 0);
                  return stored;
                });
    refresh();
    return found;
  }

  /** A source's fetcher as this node last had it, even if it has left the configuration since. */
  public @Nullable Fetcher lastConfigured(String source) {
    return lastConfigured.get(source);
  }

  /** Lets commits finish and be acknowledged, and then hands the sources to other nodes. */
  @Override
  public void close() {
    loop.close();
    CompletableFuture.allOf(
            jobs.values().stream().map(FetchJob::stop).toArray(CompletableFuture<?>[]::new))
        .completeOnTimeout(null, STOP_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
        .join();
    leases.values().forEach(Lease::close);
  }

  /** Stops and starts jobs as needed, and returns the time until the next pass. */
  Duration runOnce() {
    Map<String, FetchingSource> wanted = sources;
    stopUnwanted(wanted);
    // A source's next job starts only after this, so that it never has two sessions on one node.
    if (jobs.values().removeIf(FetchJob::hasEnded)) {
      mustReadRequests = true;
    }
    updateLeases(wanted.keySet());
    if (leases.isEmpty()) {
      return Loop.UNTIL_WOKEN;
    }
    if (mustReadRequests || untilNextRead().isNegative()) {
      readRequests(wanted);
      stopUnwanted(wanted);
    }
    return untilNextRead();
  }

  private Duration untilNextRead() {
    Duration interval = pushed.isEmpty() ? context.node().pollInterval() : BETWEEN_PUSHES;
    return interval.minusNanos(System.nanoTime() - requestsReadAt);
  }

  private void stopUnwanted(Map<String, FetchingSource> wanted) {
    jobs.forEach(
        (name, job) -> {
          FetchingSource source = wanted.get(name);
          if (source == null || !job.isCurrent(source)) {
            var unused = job.stop().thenRun(loop::wake);
          }
        });
  }

  /** The lease of a source that has been removed is kept until its work has ended. */
  private void updateLeases(Set<String> names) {
    for (String name : names) {
      leases.computeIfAbsent(name, it -> context.node().lease("source " + name, this::refresh));
    }
    for (String name : List.copyOf(leases.keySet())) {
      if (!names.contains(name) && !jobs.containsKey(name)) {
        requireNonNull(leases.remove(name)).close();
      }
    }
  }

  /** Gives each source that this node holds a job, and tells the job of new requests. */
  private void readRequests(Map<String, FetchingSource> wanted) {
    mustReadRequests = false;
    requestsReadAt = System.nanoTime();
    try {
      for (String source : List.copyOf(pushed)) {
        pushed.remove(source);
        context.database().run(sql -> FetchControl.poll(sql, source, false));
      }
      List<FetchingSource> held =
          wanted.values().stream().filter(it -> lease(it).isHeld()).toList();
      Map<String, FetchControl.Requests> requests =
          held.isEmpty() ? Map.of() : FetchControl.requests(context.database());
      for (FetchingSource source : held) {
        FetchControl.Requests latest = requireNonNull(requests.get(source.name()));
        jobs.computeIfAbsent(source.name(), name -> startJob(source, latest)).update(latest);
      }
    } catch (RuntimeException e) {
      mustReadRequests = true;
      throw e;
    }
  }

  private FetchJob startJob(FetchingSource source, FetchControl.Requests requests) {
    LeaseEpoch epoch = new LeaseEpoch(lease(source), lease(source).epoch());
    return new FetchJob(context, source, epoch, requests, scheduler).start();
  }

  private Lease lease(FetchingSource source) {
    return requireNonNull(leases.get(source.name()));
  }

  private void refresh() {
    mustReadRequests = true;
    loop.wake();
  }
}
