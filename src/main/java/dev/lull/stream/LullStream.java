package dev.lull.stream;

import dev.lull.stream.config.StreamConfig;
import dev.lull.stream.metrics.StreamMeters;
import dev.lull.support.config.ServerSettings;
import dev.lull.support.http.Exchange;
import dev.lull.support.http.Https;
import dev.lull.support.http.Problem;
import dev.lull.support.http.Reply;
import dev.lull.support.text.InvalidInputException;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;

/** One instance of {@code lull stream}: Kafka Streams, with its health check and metrics. */
public final class LullStream implements AutoCloseable {

  private static final Logger log = LoggerFactory.getLogger(LullStream.class);

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final Server web = new Server(new QueuedThreadPool(8, 2));
  private final StreamConfig config;
  private final Supervisor supervisor;

  public LullStream(StreamConfig config) {
    this.config = config;
    this.supervisor = new Supervisor(config, new StreamMeters(registry, config));
    new JvmMemoryMetrics().bindTo(registry);
    Gauge.builder("lull.stream.running", () -> supervisor.isProcessing() ? 1 : 0)
        .description("Whether this instance has its partitions and has restored their state.")
        .register(registry);
  }

  /** Returns once the port is open. The stream waits for brokers and topics in the background. */
  public LullStream start(String version) {
    listen(config.server());
    log.info(
        "Lull {} runs {} as the stream {}, on {}",
        version,
        config.origin(),
        config.settings().applicationId(),
        config.connection());
    config.summary().forEach(log::info);
    log.info("Health: {}/healthcheck", config.server().localUrl());
    supervisor.start();
    return this;
  }

  @Override
  public void close() {
    supervisor.close();
    LifeCycle.stop(web);
  }

  private void listen(ServerSettings server) {
    ServerConnector connector = new ServerConnector(web, 0, 1);
    connector.setHost(server.host().getHostAddress());
    connector.setPort(server.port());
    if (config.certificate() != null) {
      Https.enable(connector, config.certificate().context());
    }
    try {
      connector.open();
    } catch (IOException e) {
      throw new InvalidInputException(
          "cannot listen on %s:%d: %s"
              .formatted(
                  connector.getHost(),
                  server.port(),
                  NestedExceptionUtils.getMostSpecificCause(e).getMessage()));
    }
    web.addConnector(connector);
    web.setHandler(
        new Handler.Abstract() {
          @Override
          public boolean handle(Request request, Response response, Callback done) {
            Exchange exchange = new Exchange(request, response, done);
            exchange.guard(() -> exchange.reply(answer(exchange)));
            return true;
          }
        });
    LifeCycle.start(web);
  }

  private Reply answer(Exchange exchange) {
    String path = exchange.path().replaceFirst("/$", "");
    if (!Set.of("/healthcheck", "/livez", "/metrics").contains(path)) {
      throw Problem.notFound("lull stream serves only /healthcheck, /livez and /metrics");
    }
    exchange.requireMethod("GET", "HEAD");
    if (path.equals("/metrics")) {
      return new Reply(
          200, "text/plain; version=0.0.4; charset=utf-8", registry.scrape(), Map.of());
    }
    String problem = supervisor.problem();
    return problem == null || path.equals("/livez")
        ? Reply.OK
        : new Problem(503, problem).toReply();
  }
}
