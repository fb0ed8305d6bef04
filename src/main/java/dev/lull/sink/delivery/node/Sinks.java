package dev.lull.sink.delivery.node;

import dev.lull.sink.delivery.Sink;
import dev.lull.sink.delivery.SinkContext;
import dev.lull.sink.delivery.SinkType;
import dev.lull.sink.delivery.operator.SinkControl;
import dev.lull.sink.delivery.queue.Backlog;
import dev.lull.sink.delivery.queue.Queuing;
import dev.lull.sink.delivery.queue.StoredSink;
import dev.lull.support.concurrent.Loop;
import dev.lull.support.concurrent.Scheduler;
import dev.lull.support.concurrent.Threads;
import dev.lull.support.http.Endpoint;
import dev.lull.support.http.Exchange;
import dev.lull.support.http.Problem;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** The sinks that run on this node. */
public final class Sinks implements AutoCloseable {

  private final SinkContext context;
  private final Loop followingLog;
  private final Loop polling;

  /**
   * A request holds the read lock while it is handed to a sink, so it never reaches a closed one.
   */
  private final ReadWriteLock routing = new ReentrantReadWriteLock();

  private volatile Map<String, Open> open = Map.of();
  private List<Sink> registered = List.of();

  private record Open(Sink sink, SinkType.Running running, Map<String, Endpoint> routes) {}

  public Sinks(SinkContext context) {
    this.context = context;
    LogFollower log = new LogFollower(context);
    SinkPoller poller = new SinkPoller(context);
    Scheduler pollers = context.threads().pollers();
    this.followingLog =
        new Loop("Following the log", pollers, () -> log.runOnce(running())).start();
    this.polling =
        new Loop(
            "Polling the sinks", pollers, () -> poller.runOnce(backlogs(), this::repairFilters));
    context.log().onAppend(followingLog::wake);
  }

  /**
   * Runs these sinks from now on, and leaves those that have not changed untouched. It must come
   * before events are released under the new configuration. If it throws, nothing has changed.
   */
  public void configure(Collection<Sink> sinks) {
    register(sinks);
    Map<String, Open> former = new HashMap<>(open);
    Map<String, Open> next = new LinkedHashMap<>();
    List<SinkType.Running> opened = new ArrayList<>();
    for (Sink sink : sinks) {
      Open same = former.get(sink.name());
      if (same != null && same.sink.fingerprint().equals(sink.fingerprint())) {
        former.remove(sink.name());
        next.put(sink.name(), same);
      } else {
        SinkType.Running running = sink.kind().open(sink, context);
        opened.add(running);
        next.put(sink.name(), new Open(sink, running, running.routes()));
      }
    }
    replace(next);
    close(former.values());
    opened.forEach(SinkType.Running::start);
    polling.start();
  }

  /** A request that took a route before a reload reaches the sink that has the route now. */
  public Map<String, Endpoint> routes() {
    Map<String, Endpoint> routes = new HashMap<>();
    open.forEach(
        (name, sink) ->
            sink.routes
                .keySet()
                .forEach(path -> routes.put(path, exchange -> serve(name, path, exchange))));
    return routes;
  }

  public SinkControl control() {
    return new SinkControl(
        context.database(),
        name ->
            Optional.ofNullable(open.get(name))
                .flatMap(sink -> Queuing.backlogOf(sink.running))
                .ifPresent(Backlog::reread));
  }

  /** Ends requests that would otherwise stay open, so that the server can stop. */
  public void hangUp() {
    running().forEach(SinkType.Running::hangUp);
  }

  @Override
  public void close() {
    followingLog.close();
    close(open.values());
    polling.close();
  }

  /** Closes the sinks in parallel, since each may wait for its last attempts. */
  private static void close(Collection<Open> sinks) {
    Executor closing = Threads.pool("stopping sinks", Math.max(1, sinks.size()));
    sinks.forEach(sink -> sink.running.hangUp());
    sinks.stream()
        .map(sink -> CompletableFuture.runAsync(sink.running::close, closing))
        .toList()
        .forEach(CompletableFuture::join);
  }

  private synchronized void register(Collection<Sink> sinks) {
    UUID node = context.node().id();
    List<Sink> queuing = sinks.stream().filter(sink -> sink.kind().queues()).toList();
    List<Sink> streaming = sinks.stream().filter(sink -> !sink.kind().queues()).toList();
    reread(
        context
            .database()
            .transaction(
                sql -> {
                  SinkRegistry.registerStreaming(sql, node, streaming);
                  return SinkRegistry.register(sql, node, queuing);
                }));
    registered = queuing;
  }

  private synchronized void repairFilters() {
    reread(
        context
            .database()
            .transaction(sql -> SinkRegistry.repair(sql, context.node().id(), registered)));
  }

  private void reread(Set<Integer> changed) {
    for (Backlog backlog : backlogs()) {
      StoredSink state = backlog.stored();
      if (state == null || changed.contains(state.id())) {
        backlog.reread();
      }
    }
  }

  private void replace(Map<String, Open> sinks) {
    routing.writeLock().lock();
    try {
      open = sinks;
    } finally {
      routing.writeLock().unlock();
    }
  }

  private void serve(String sink, String path, Exchange exchange) {
    routing.readLock().lock();
    try {
      Optional.ofNullable(open.get(sink))
          .map(found -> found.routes.get(path))
          .orElseThrow(() -> Problem.notFound("there is no longer a sink at this path"))
          .serve(exchange);
    } finally {
      routing.readLock().unlock();
    }
  }

  private List<SinkType.Running> running() {
    return open.values().stream().map(Open::running).toList();
  }

  private List<Backlog> backlogs() {
    return running().stream().flatMap(sink -> Queuing.backlogOf(sink).stream()).toList();
  }
}
