package dev.lull.app.admin;

import dev.lull.support.concurrent.Threads;
import dev.lull.support.database.Database;
import dev.lull.support.http.Endpoint;
import dev.lull.support.http.Exchange;
import dev.lull.support.http.Reply;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** {@code /metrics}: this node's counters, and the {@link Gauges} of the database. */
public final class MetricsPage implements Endpoint {

  private static final Duration READ_TIMEOUT = Duration.ofSeconds(3);

  private final PrometheusMeterRegistry registry;
  private final Database database;
  private final Installation installation;
  private final Gauges.Registered gauges;
  private final Executor reading = Threads.pool("metrics", 1);
  private CompletableFuture<Gauges> latest =
      CompletableFuture.completedFuture(Gauges.withoutDatabase());

  public MetricsPage(
      PrometheusMeterRegistry registry, Database database, Installation installation) {
    this.registry = registry;
    this.database = database;
    this.installation = installation;
    this.gauges = new Gauges.Registered(registry);
    new JvmMemoryMetrics().bindTo(registry);
  }

  @Override
  public void serve(Exchange exchange) {
    exchange.requireMethod("GET", "HEAD");
    exchange.reply(
        read()
            .exceptionally(failure -> Gauges.withoutDatabase())
            .completeOnTimeout(
                Gauges.withoutDatabase(), READ_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
            .thenApplyAsync(this::scrape, exchange.request().getContext()));
  }

  /** Scrapes that overlap share one read, so an open route cannot keep the database busy. */
  private CompletableFuture<Gauges> read() {
    synchronized (reading) {
      if (latest.isDone()) {
        latest =
            CompletableFuture.supplyAsync(
                () -> database.transaction(sql -> Gauges.read(sql, installation)), reading);
      }
      return latest;
    }
  }

  private synchronized Reply scrape(Gauges read) {
    gauges.show(read);
    return new Reply(200, "text/plain; version=0.0.4; charset=utf-8", registry.scrape(), Map.of());
  }
}
