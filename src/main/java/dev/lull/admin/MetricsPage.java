package dev.lull.admin;

import static java.util.Objects.requireNonNullElse;

import dev.lull.cluster.Node;
import dev.lull.concurrent.Threads;
import dev.lull.database.Database;
import dev.lull.database.Sql;
import dev.lull.database.Tallies;
import dev.lull.delivery.SinkStatuses;
import dev.lull.http.Endpoint;
import dev.lull.http.Exchange;
import dev.lull.http.Reply;
import dev.lull.source.fetch.FetchStatus;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** {@code /metrics}. Its gauges are read from the database, so every node shows the same ones. */
public final class MetricsPage implements Endpoint {

  private static final Duration READ_TIMEOUT = Duration.ofSeconds(3);

  private final PrometheusMeterRegistry registry;
  private final Database database;
  private final Installation installation;
  private final Executor reading = Threads.pool("metrics", 1);
  private final Map<String, MultiGauge> gauges = new HashMap<>();
  private CompletableFuture<Figures> latest = CompletableFuture.completedFuture(Figures.UNKNOWN);

  private record Figures(
      boolean known,
      List<Tallies.OpenWindows> windows,
      Map<String, FetchStatus> sources,
      List<SinkStatuses.SinkStatus> sinks,
      List<Integer> differences) {
    static final Figures UNKNOWN = new Figures(false, List.of(), Map.of(), List.of(), List.of());
  }

  public MetricsPage(
      PrometheusMeterRegistry registry, Database database, Installation installation) {
    this.registry = registry;
    this.database = database;
    this.installation = installation;
    new JvmMemoryMetrics().bindTo(registry);
  }

  @Override
  public void serve(Exchange exchange) {
    exchange.requireMethod("GET", "HEAD");
    exchange.reply(
        read()
            .exceptionally(failure -> Figures.UNKNOWN)
            .completeOnTimeout(Figures.UNKNOWN, READ_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
            .thenApplyAsync(
                figures ->
                    new Reply(
                        200, "text/plain; version=0.0.4; charset=utf-8", scrape(figures), Map.of()),
                exchange.request().getContext()));
  }

  /** Scrapes that overlap share one read, so an open route cannot keep the database busy. */
  private CompletableFuture<Figures> read() {
    synchronized (reading) {
      if (latest.isDone()) {
        latest = CompletableFuture.supplyAsync(() -> database.transaction(this::figures), reading);
      }
      return latest;
    }
  }

  private Figures figures(Sql sql) {
    Map<List<String>, Tallies.OpenWindows> windows = new HashMap<>();
    installation.sources().stream()
        .flatMap(source -> source.rules().rules().stream())
        .forEach(
            rule ->
                windows.put(
                    List.of(rule.source(), rule.name()),
                    new Tallies.OpenWindows(rule.source(), rule.name(), 0)));
    Tallies.openWindows(sql)
        .forEach(open -> windows.put(List.of(open.source(), open.rule()), open));
    return new Figures(
        true,
        List.copyOf(windows.values()),
        installation.fetchStatuses(sql),
        installation.sinkStatuses().read(sql).stream()
            .filter(SinkStatuses.SinkStatus::queues)
            .toList(),
        List.of(Difference.among(Node.members(sql)).size()));
  }

  private synchronized String scrape(Figures figures) {
    Function<SinkStatuses.SinkStatus, Tags> bySink = sink -> Tags.of("sink", sink.name());
    show(
        "lull.database.up",
        "Whether the database answered this scrape.",
        List.of(figures),
        all -> Tags.empty(),
        all -> all.known ? 1 : 0);
    show(
        "lull.open.windows",
        "Open windows.",
        figures.windows,
        open -> Tags.of("source", open.source(), "rule", open.rule()),
        Tallies.OpenWindows::count);
    show(
        "lull.source.up",
        "Whether a source that fetches is polling or connected.",
        figures.sources.entrySet(),
        source -> Tags.of("source", source.getKey()),
        source -> source.getValue().state().isUp() ? 1 : 0);
    show(
        "lull.source.last.success.seconds",
        "The Unix time at which a source last had all that there was; 0 if never.",
        figures.sources.entrySet(),
        source -> Tags.of("source", source.getKey()),
        source ->
            requireNonNullElse(source.getValue().lastSuccessAt(), Instant.EPOCH).getEpochSecond());
    show(
        "lull.sink.backlog",
        "Events that the sink still owes.",
        figures.sinks,
        bySink,
        SinkStatuses.SinkStatus::backlog);
    show(
        "lull.sink.oldest.seconds",
        "Age of the oldest event that the sink owes.",
        figures.sinks,
        bySink,
        SinkStatuses.SinkStatus::oldestSeconds);
    show(
        "lull.dead.letters",
        "Dead letters that wait for an operator.",
        figures.sinks,
        bySink,
        SinkStatuses.SinkStatus::deadLetters);
    show(
        "lull.config.differences",
        "Sources and sinks that the live nodes do not all run alike.",
        figures.differences,
        count -> Tags.empty(),
        count -> count);
    return registry.scrape();
  }

  private <T> void show(
      String name,
      String help,
      Collection<T> things,
      Function<T, Tags> tags,
      ToDoubleFunction<T> value) {
    List<MultiGauge.Row<?>> rows = new ArrayList<>();
    things.forEach(
        thing -> rows.add(MultiGauge.Row.of(tags.apply(thing), value.applyAsDouble(thing))));
    gauges
        .computeIfAbsent(
            name, first -> MultiGauge.builder(name).description(help).register(registry))
        .register(rows, true);
  }
}
