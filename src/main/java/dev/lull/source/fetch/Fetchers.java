package dev.lull.source.fetch;

import static java.util.Objects.requireNonNull;

import dev.lull.engine.Pipeline;
import dev.lull.engine.cluster.Lease;
import dev.lull.engine.cluster.Node;
import dev.lull.support.concurrent.Loop;
import dev.lull.support.concurrent.Threads;
import dev.lull.support.database.Database;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Runs the sources that fetch, each on the node that holds its lease. One loop decides which are
 * due, and a source has a thread only while it works or listens.
 */
public final class Fetchers implements AutoCloseable {

  private static final Duration BETWEEN_PUSHES = Duration.ofSeconds(1);

  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(5);

  private final FetchContext context;
  private final Executor threads;
  private final Loop loop = new Loop("fetching", this::runOnce);
  private final Map<String, Lease> leases = new HashMap<>();
  private final Map<String, Runner> runners = new HashMap<>();
  private final Set<String> pushed = ConcurrentHashMap.newKeySet();
  private volatile Map<String, FetchingSource> sources = Map.of();
  private volatile boolean lookNow;

  private long lookedAt = System.nanoTime();

  public Fetchers(Database database, Node node, Pipeline pipeline) {
    this(
        new FetchContext(
            database,
            node,
            (rules, events, checkpoint) -> pipeline.submit(rules, events, List.of(), checkpoint)),
        Executors.newCachedThreadPool(Threads.named("fetcher")));
  }

  Fetchers(FetchContext context, Executor threads) {
    this.context = context;
    this.threads = threads;
  }

  /** Runs these from now on. One whose settings are as they were is not disturbed. */
  public void configure(Collection<FetchingSource> next) {
    if (!next.isEmpty()) {
      List<String> names = next.stream().map(FetchingSource::name).toList();
      context.database().run(sql -> FetchControl.register(sql, names));
    }
    sources = next.stream().collect(Collectors.toMap(FetchingSource::name, Function.identity()));
    look();
  }

  public void start() {
    loop.start();
  }

  /** Has a source poll now, on whichever node holds it. False if there is no such source. */
  public boolean poll(String source) {
    if (!sources.containsKey(source)) {
      return false;
    }
    context.database().run(sql -> FetchControl.poll(sql, source, true));
    look();
    return true;
  }

  /** The same for a push, without waiting. All the pushes of a second cause one poll. */
  public void pollSoon(String source) {
    if (pushed.add(source)) {
      loop.wake();
    }
  }

  /** Deletes what a source has stored, even one that is no longer configured. */
  public boolean reset(String source) {
    boolean found = context.database().transaction(sql -> FetchControl.reset(sql, source));
    look();
    return found;
  }

  /** Lets commits finish and be acknowledged, and then hands the sources to other nodes. */
  @Override
  public void close() {
    loop.close();
    long deadline = System.nanoTime() + STOP_TIMEOUT.toNanos();
    runners.values().forEach(Runner::stop);
    runners.values().forEach(runner -> runner.awaitEnd(deadline));
    leases.values().forEach(Lease::close);
  }

  /** Stops what must stop, starts what is due, and returns how long nothing more will be. */
  Duration runOnce() {
    Map<String, FetchingSource> wanted = sources;
    stopUnwanted(wanted);
    // A successor waits for this, so that no two sessions of a source are ever open on a node.
    if (runners.values().removeIf(Runner::hasEnded)) {
      lookNow = true;
    }
    bidFor(wanted.keySet());
    if (leases.isEmpty()) {
      return Duration.ofHours(1);
    }
    if (lookNow || untilNextLook().isNegative()) {
      readRequests(wanted);
      stopUnwanted(wanted);
    }
    return runners.values().stream()
        .map(Runner::startIfDue)
        .reduce(untilNextLook(), Times::shorter);
  }

  private Duration untilNextLook() {
    Duration interval = pushed.isEmpty() ? context.node().pollInterval() : BETWEEN_PUSHES;
    return interval.minusNanos(System.nanoTime() - lookedAt);
  }

  private void stopUnwanted(Map<String, FetchingSource> wanted) {
    runners.forEach(
        (name, runner) -> {
          FetchingSource source = wanted.get(name);
          if (source == null || !runner.run.mayGoOnAs(source)) {
            runner.stop();
          }
        });
  }

  /** The lease of a source that has been removed is kept until its work has ended. */
  private void bidFor(Set<String> names) {
    for (String name : names) {
      leases.computeIfAbsent(name, it -> context.node().lease("source " + name, this::look));
    }
    for (String name : List.copyOf(leases.keySet())) {
      if (!names.contains(name) && !runners.containsKey(name)) {
        requireNonNull(leases.remove(name)).close();
      }
    }
  }

  /** Gives each source that this node holds a runner, and tells it what any node has asked. */
  private void readRequests(Map<String, FetchingSource> wanted) {
    lookNow = false;
    lookedAt = System.nanoTime();
    try {
      for (String source : List.copyOf(pushed)) {
        pushed.remove(source);
        context.database().run(sql -> FetchControl.poll(sql, source, false));
      }
      List<FetchingSource> held =
          wanted.values().stream().filter(it -> lease(it).isHeld()).toList();
      Map<String, FetchControl.Asked> asked =
          held.isEmpty() ? Map.of() : FetchControl.asked(context.database());
      for (FetchingSource source : held) {
        Runner runner = runners.computeIfAbsent(source.name(), name -> runner(source));
        runner.run.tell(requireNonNull(asked.get(source.name())));
      }
    } catch (RuntimeException e) {
      lookNow = true;
      throw e;
    }
  }

  private Runner runner(FetchingSource source) {
    LeaseEpoch tenure = new LeaseEpoch(lease(source), lease(source).epoch());
    return new Runner(new FetchJob(context, source, tenure), threads, loop::wake);
  }

  private Lease lease(FetchingSource source) {
    return requireNonNull(leases.get(source.name()));
  }

  private void look() {
    lookNow = true;
    loop.wake();
  }
}
