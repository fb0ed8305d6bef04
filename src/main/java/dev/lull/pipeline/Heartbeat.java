package dev.lull.pipeline;

import static java.util.Objects.requireNonNull;

import dev.lull.cluster.Node;
import dev.lull.database.Database;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;

/** Keeps the node alive in the database, and answers health checks with a fresh beat. */
final class Heartbeat {

  private static final Duration INTERVAL = Duration.ofSeconds(1);

  private final Database database;
  private final Node node;
  private final AtomicReference<CompletableFuture<Boolean>> nextBeat =
      new AtomicReference<>(new CompletableFuture<>());

  Heartbeat(Database database, Node node) {
    this.database = database;
    this.node = node;
  }

  /** Completes with whether the next beat to start reaches the database. */
  CompletableFuture<Boolean> next() {
    return requireNonNull(nextBeat.get()).copy();
  }

  Duration runOnce() {
    CompletableFuture<Boolean> beat = requireNonNull(nextBeat.getAndSet(new CompletableFuture<>()));
    try {

      node.beat(database, sql -> Turn.take(sql, node));
      beat.complete(true);
    } finally {
      beat.complete(false);
    }
    return INTERVAL;
  }
}
