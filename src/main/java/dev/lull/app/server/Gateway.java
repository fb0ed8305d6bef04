package dev.lull.app.server;

import dev.lull.app.admin.AdminAccess;
import dev.lull.app.admin.Installation;
import dev.lull.app.admin.MetricsPage;
import dev.lull.engine.Pipeline;
import dev.lull.engine.cluster.Node;
import dev.lull.engine.history.EventLog;
import dev.lull.engine.retention.DataOwner;
import dev.lull.engine.retention.Retention;
import dev.lull.rules.coalesce.RuleReader;
import dev.lull.sink.SinkData;
import dev.lull.sink.delivery.Sink;
import dev.lull.sink.delivery.SinkContext;
import dev.lull.sink.delivery.node.Sinks;
import dev.lull.sink.delivery.operator.Journeys;
import dev.lull.sink.delivery.operator.SinkStatuses;
import dev.lull.sink.sse.SseSink;
import dev.lull.source.fetch.Fetchers;
import dev.lull.source.fetch.FetchingSource;
import dev.lull.source.http.Ingest;
import dev.lull.source.http.Refusals;
import dev.lull.source.stage.StageCursors;
import dev.lull.source.stage.StageData;
import dev.lull.source.types.Source;
import dev.lull.source.types.SourceData;
import dev.lull.support.concurrent.Loop;
import dev.lull.support.config.Role;
import dev.lull.support.database.Database;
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
import java.util.stream.Stream;

/** Everything that runs behind the HTTP server, on one incarnation of the database. */
final class Gateway implements Installation, AutoCloseable {

  final Database database;
  final Pipeline pipeline;
  final Sinks sinks;
  final Refusals refusals;
  final Fetchers fetchers;
  final List<DataOwner> dataOwners;

  private final Node node;
  private final AdminAccess access;
  private final Executor answering;
  private final Ingest ingest;
  private final MetricsPage metrics;
  private final Loop retention;
  private volatile Config config;
  private volatile Routes routes;

  private Gateway(
      Config config, Database database, Node node, AdminAccess access, Executor answering) {
    PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    this.config = config;
    this.database = database;
    this.access = access;
    this.node = node;
    this.answering = answering;
    this.pipeline = new Pipeline(database, node, registry, answering);
    this.sinks = new Sinks(new SinkContext(database, node, pipeline.events(), registry));
    this.refusals = new Refusals(database);
    this.fetchers = new Fetchers(database, node, pipeline);
    this.ingest =
        new Ingest(
            pipeline, config.server().maxBody(), registry, refusals::add, fetchers::pollSoon);
    this.metrics = new MetricsPage(registry, database, this);
    this.dataOwners =
        List.of(
            new SinkData(), new SourceData(refusals), new StageData(config.database().retention()));
    this.retention =
        new Loop(
            "retention",
            new Retention(database, config.database().retention(), dataOwners)::runOnce);
    this.routes = new Routes(Map.of(), ingest.unknownSource());
    try {
      configure(config);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
    pipeline.start();
    fetchers.start();
    retention.start();
  }

  /** Starts a gateway, which closes the database when it stops or fails to start. */
  static Gateway start(
      Config config, Database database, Node node, AdminAccess access, Executor answering) {
    try {
      return new Gateway(config, database, node, access, answering);
    } catch (RuntimeException e) {
      database.close();
      throw e;
    }
  }

  /** Starts a gateway with this one's configuration, on the database as it is now. */
  Gateway successor() {
    Node next = node.successor();
    Database reopened =
        database.reopen(
            sql -> node.hasLostHeartbeats(sql) || EventLog.head(sql) < pipeline.events().head());
    return start(config, reopened, next, access, answering);
  }

  /** Runs this configuration from now on. Both a start and a reload call this. */
  void configure(Config next) {
    // Sinks and stages come first, so that a new one misses nothing that is released from now on.
    List<Sink> allSinks = new ArrayList<>(next.sinks());
    // A change of the tokens restarts the stream, which ends those of tokens that are gone.
    allSinks.add(
        SseSink.ofEverything(
            "/api/stream",
            access.requiring(Role.VIEWER),
            next.parts().getOrDefault(Config.TOKENS, "")));
    sinks.configure(allSinks);
    List<FetchingSource> fetching =
        next.sources().stream().flatMap(source -> source.fetching().stream()).toList();
    List<String> known =
        Stream.concat(config.sources().stream(), next.sources().stream())
            .map(Source::name)
            .toList();
    database.run(sql -> StageCursors.configure(sql, fetching, known, node.id()));
    pipeline.configure(next.rules());
    routes = routesOf(next);
    fetchers.configure(fetching);
    node.announce(next.parts());
    config = next;
  }

  Routes routes() {
    return routes;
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

  /** The pipeline outlasts the sinks and fetchers, because its heartbeat keeps their leases. */
  @Override
  public void close() {
    retention.close();
    fetchers.close();
    refusals.close();
    sinks.close();
    pipeline.close();
    database.close();
  }

  private Routes routesOf(Config next) {
    Map<String, Endpoint> endpoints = new HashMap<>(sinks.routes());
    for (Source source : next.sources()) {
      source
          .intake()
          .ifPresent(
              intake -> endpoints.put(Routes.INGEST + source.name(), ingest.endpoint(intake)));
      endpoints.put(
          "/api/sources/" + source.name() + "/events",
          ingest.endpoint(
              source.behind(access.requiring(Role.OPERATOR)),
              request -> access.identify(request).act("send", "source " + source.name())));
    }
    endpoints.put("/healthcheck", this::checkHealth);
    endpoints.put("/livez", Gateway::checkLiveness);
    endpoints.put("/metrics", metrics);
    return new Routes(endpoints, ingest.unknownSource());
  }

  private static void checkLiveness(Exchange exchange) {
    exchange.requireMethod("GET", "HEAD");
    exchange.reply(Reply.OK);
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
