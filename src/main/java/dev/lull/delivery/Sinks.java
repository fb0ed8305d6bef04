package dev.lull.delivery;

import dev.lull.concurrent.Threads;
import dev.lull.http.Endpoint;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** The sinks at work on this node. */
public final class Sinks implements AutoCloseable {

  private final List<SinkType.Running> running = new ArrayList<>();

  public Sinks(Collection<Sink> sinks, SinkContext context) {
    sinks.forEach(sink -> running.add(sink.outlet().open(sink, context)));
  }

  public Map<String, Endpoint> routes() {
    Map<String, Endpoint> routes = new HashMap<>();
    running.forEach(sink -> routes.putAll(sink.routes()));
    return routes;
  }

  public void wake() {
    running.forEach(SinkType.Running::wake);
  }

  public void hangUp() {
    running.forEach(SinkType.Running::hangUp);
  }

  /** All at once, since each may wait for its last attempts. */
  @Override
  public void close() {
    Executor closing = task -> Threads.named("stopping a sink").newThread(task).start();
    running.stream()
        .map(sink -> CompletableFuture.runAsync(sink::close, closing))
        .toList()
        .forEach(CompletableFuture::join);
  }
}
