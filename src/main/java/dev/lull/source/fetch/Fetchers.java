package dev.lull.source.fetch;

import dev.lull.cluster.Node;
import dev.lull.concurrent.Loop;
import dev.lull.concurrent.Threads;
import dev.lull.database.Database;
import dev.lull.pipeline.Pipeline;
import dev.lull.text.Times;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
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

  /** A lease that has been lost is noticed within this time. Looking takes no query. */
  private static final Duration TICK = Duration.ofSeconds(1);

  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(5);

  private final FetchContext context;
  private final Executor threads;
  private final Loop loop = new Loop("fetching", this::runOnce);
  private final Map<String, Runner> runners = new HashMap<>();
  private final Set<String> pushed = ConcurrentHashMap.newKeySet();
  private volatile Map<String, FetchingSource> sources = Map.of();
  private volatile boolean lookNow;
  private Set<String> held = Set.of();
  private long lookedAt = System.nanoTime();

  public Fetchers(Database database, Node node, Pipeline pipeline) {
    this(
        new FetchContext(database, node, pipeline),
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
    pushed.add(source);
  }

  /** Deletes what a source has stored, even one that is no longer configured. */
  public boolean reset(String source) {
    boolean found = context.database().transaction(sql -> FetchControl.reset(sql, source));
    look();
    return found;
  }

  /** Lets commits finish and be acknowledged. The leases end with the node's heartbeat. */
  @Override
  public void close() {
    loop.close();
    long deadline = System.nanoTime() + STOP_TIMEOUT.toNanos();
    runners.values().forEach(Runner::stop);
    runners.values().forEach(runner -> runner.awaitEnd(deadline));
  }

  /** Stops what must stop, starts what is due, and returns how long nothing more will be. */
  Duration runOnce() {
    Map<String, FetchingSource> wanted = sources;
    runners.values().stream().filter(runner -> !mayGoOn(runner, wanted)).forEach(Runner::stop);
    // A successor waits for this, so that no two sessions of a source are ever open on a node.
    if (runners.values().removeIf(Runner::hasEnded)) {
      lookNow = true;
    }
    if (wanted.isEmpty() && held.isEmpty()) {
      return Duration.ofHours(1);
    }
    if (context.node().isAlive() && isTimeToLook(wanted)) {
      consultDatabase(wanted);
    }
    return runners.values().stream().map(Runner::startIfDue).reduce(TICK, Times::shorter);
  }

  private boolean mayGoOn(Runner runner, Map<String, FetchingSource> wanted) {
    FetchingSource present = wanted.get(runner.source.name());
    return present != null
        && runner.source.fingerprint().equals(present.fingerprint())
        && context.node().isAlive()
        && held.contains(present.name())
        && !runner.run.wasReset();
  }

  private boolean isTimeToLook(Map<String, FetchingSource> wanted) {
    long since = System.nanoTime() - lookedAt;
    boolean hasAll = runners.keySet().containsAll(wanted.keySet());
    return lookNow
        || since >= (hasAll && pushed.isEmpty() ? context.node().pollInterval() : TICK).toNanos();
  }

  /** Takes the leases that are free, and reads what any node has asked of the sources. */
  private void consultDatabase(Map<String, FetchingSource> wanted) {
    lookNow = false;
    lookedAt = System.nanoTime();
    for (String source : List.copyOf(pushed)) {
      pushed.remove(source);
      context.database().run(sql -> FetchControl.poll(sql, source, false));
    }
    Set<String> needed = new HashSet<>(wanted.keySet());
    needed.addAll(runners.keySet());
    Map<String, FetchControl.Asked> asked =
        context.database().transaction(sql -> FetchControl.hold(sql, context.node().id(), needed));
    held = asked.keySet();
    asked.forEach(
        (name, requests) -> {
          FetchingSource source = wanted.get(name);
          if (source != null) {
            runners
                .computeIfAbsent(name, it -> new Runner(context, source, threads, loop::wake))
                .run
                .tell(requests);
          }
        });
    runners.values().stream().filter(runner -> !mayGoOn(runner, wanted)).forEach(Runner::stop);
  }

  private void look() {
    lookNow = true;
    loop.wake();
  }
}
