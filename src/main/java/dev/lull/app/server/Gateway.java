package dev.lull.app.server;

import dev.lull.app.admin.Installation;
import dev.lull.app.admin.MetricsPage;
import dev.lull.engine.Pipeline;
import dev.lull.engine.cluster.Node;
import dev.lull.engine.retention.Retention;
import dev.lull.rules.coalesce.RuleReader;
import dev.lull.sink.delivery.Sink;
import dev.lull.sink.delivery.SinkContext;
import dev.lull.sink.delivery.node.Sinks;
import dev.lull.sink.delivery.operator.Journeys;
import dev.lull.sink.delivery.operator.SinkStatuses;
import dev.lull.sink.sse.SseSink;
import dev.lull.source.fetch.Fetchers;
import dev.lull.source.http.Ingest;
import dev.lull.source.http.Refusals;
import dev.lull.source.types.Source;
import dev.lull.support.concurrent.Loop;
import dev.lull.support.database.Database;
import dev.lull.support.http.Credential;
import dev.lull.support.http.Endpoint;
import dev.lull.support.http.Exchange;
import dev.lull.support.http.Problem;
import dev.lull.support.http.Reply;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;

/** Everything that runs behind the HTTP server. */
final class Gateway implements Installation, AutoCloseable {

  final Database database;
  final Pipeline pipeline;
  final Sinks sinks;
  final Refusals refusals;
  final Fetchers fetchers;

  private final Node node = new Node();
  private final Credential adminCredential;
  private final Router router;
  private final Ingest ingest;
  private final MetricsPage metrics;
  private final Loop retention;
  private volatile Config config;
  private boolean closed;

  Gateway(
      Config config,
      Database database,
      Credential adminCredential,
      Router router,
      Executor answering) {
    PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    this.config = config;
    this.database = database;
    this.adminCredential = adminCredential;
    this.router = router;
    this.pipeline = new Pipeline(database, node, List.of(), registry, answering);
    this.sinks = new Sinks(new SinkContext(database, node, pipeline.events(), registry));
    this.refusals = new Refusals(database);
    this.fetchers = new Fetchers(database, node, pipeline);
    this.ingest =
        new Ingest(
            pipeline, config.server().maxBody(), registry, refusals::add, fetchers::pollSoon);
    this.metrics = new MetricsPage(registry, database, this);
    this.retention =
        new Loop("retention", new Retention(database, config.database().retention())::runOnce);

    configure(config);
    pipeline.start();
    fetchers.start();
    retention.start();
  }

  /** Runs this configuration from now on. A start and a reload are this same step. */
  synchronized void configure(Config next) {
    if (closed) {
      throw new Problem(503, "the gateway is stopping");
    }
    // Sinks come first, so that a new one misses nothing that is released from now on.
    List<Sink> allSinks = new ArrayList<>(next.sinks());
    allSinks.add(SseSink.ofEverything("/api/stream", adminCredential));
    sinks.configure(allSinks);
    pipeline.configure(next.rules());
    router.use(routes(next));
    fetchers.configure(
        next.sources().stream().flatMap(source -> source.fetching().stream()).toList());
    node.announce(next.parts());
    config = next;
  }

  Config config() {
    return config;
  }

  @Override
  public List<Source> sources() {
    return config.sources();
  }

  @Override
  public List<Sink> sinks() {
    return config.sinks();
  }

  @Override
  public RuleReader ruleReader() {
    return config.ruleReader();
  }

  @Override
  public SinkStatuses sinkStatuses() {
    return new SinkStatuses(config.sinks());
  }

  @Override
  public Journeys journeys() {
    return new Journeys(config.sinks());
  }

  /** The pipeline goes last, because its heartbeat keeps the sinks this node's own. */
  @Override
  public synchronized void close() {
    closed = true;
    retention.close();
    fetchers.close();
    refusals.close();
    sinks.close();
    pipeline.close();
  }

  private Routes routes(Config next) {
    Map<String, Endpoint> routes = new HashMap<>(sinks.routes());
    for (Source source : next.sources()) {
      source
          .intake()
          .ifPresent(intake -> routes.put(Routes.INGEST + source.name(), ingest.endpoint(intake)));
      routes.put(
          "/api/sources/" + source.name() + "/events",
          ingest.endpoint(source.behind(adminCredential)));
    }
    routes.put("/healthcheck", this::checkHealth);
    routes.put("/metrics", metrics);
    return new Routes(routes, ingest.unknownSource());
  }

  private void checkHealth(Exchange exchange) {
    exchange.requireMethod("GET", "HEAD");
    exchange.reply(
        pipeline
            .checkHealth()
            .thenApply(
                healthy ->
                    healthy
                        ? Reply.OK
                        : new Problem(503, "the database does not answer").toReply()));
  }
}
