package dev.lull.server;

import dev.lull.admin.Installation;
import dev.lull.admin.MetricsPage;
import dev.lull.cluster.Node;
import dev.lull.concurrent.Loop;
import dev.lull.database.Database;
import dev.lull.database.Retention;
import dev.lull.delivery.Journeys;
import dev.lull.delivery.Sink;
import dev.lull.delivery.SinkContext;
import dev.lull.delivery.SinkStatuses;
import dev.lull.delivery.Sinks;
import dev.lull.http.Credential;
import dev.lull.http.Endpoint;
import dev.lull.http.Exchange;
import dev.lull.http.Problem;
import dev.lull.http.Reply;
import dev.lull.pipeline.Pipeline;
import dev.lull.sink.sse.SseSink;
import dev.lull.source.http.Ingest;
import dev.lull.source.types.Source;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;

/** Everything that runs behind the HTTP server. */
final class Gateway implements AutoCloseable {

  final Database database;
  final Pipeline pipeline;
  final Sinks sinks;
  final Installation installation;
  final Map<String, Endpoint> routes = new HashMap<>();

  private final List<Loop> loops = new ArrayList<>();

  Gateway(Config config, Database database, Credential adminCredential, Executor answering) {
    PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    Node node = new Node();
    this.database = database;
    this.installation =
        new Installation(
            config.sources(),
            config.ruleReader(),
            new SinkStatuses(config.sinks()),
            new Journeys(config.sinks()));
    this.pipeline =
        new Pipeline(
            database,
            node,
            config.sources().stream().map(Source::rules).toList(),
            registry,
            answering);
    // Sinks register before the pipeline starts, so that a new one misses nothing that it releases.
    List<Sink> allSinks = new ArrayList<>(config.sinks());
    allSinks.add(SseSink.ofEverything("/api/stream", adminCredential));
    this.sinks = new Sinks(allSinks, new SinkContext(database, node, registry));
    pipeline.events().onAppend(sinks::wake);

    Ingest ingest = new Ingest(pipeline, config.server().maxBody(), registry);
    for (Source source : config.sources()) {
      source
          .intake()
          .ifPresent(intake -> routes.put(Routes.INGEST + source.name(), ingest.endpoint(intake)));
      routes.put(
          "/api/sources/" + source.name() + "/events",
          ingest.endpoint(source.behind(adminCredential)));
      source.fetching().ifPresent(fetching -> loops.add(fetching.loop(pipeline)));
    }
    routes.putAll(sinks.routes());
    routes.put("/healthcheck", this::checkHealth);
    routes.put("/metrics", new MetricsPage(registry, database, installation));
    loops.add(
        new Loop("retention", new Retention(database, config.database().retention())::runOnce));

    pipeline.start();
    loops.forEach(Loop::start);
  }

  /** The pipeline goes last, because its heartbeat keeps the sinks this node's own. */
  @Override
  public void close() {
    loops.forEach(Loop::close);
    sinks.close();
    pipeline.close();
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
