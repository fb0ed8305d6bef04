package dev.lull.app.server;

import static java.util.Objects.requireNonNull;

import dev.lull.app.admin.AdminApi;
import dev.lull.engine.Pipeline;
import dev.lull.engine.history.History;
import dev.lull.engine.retention.Eraser;
import dev.lull.sink.delivery.operator.SinkControl;
import dev.lull.source.fetch.Fetchers;
import dev.lull.source.http.Refusals;
import dev.lull.support.config.ServerSettings;
import dev.lull.support.database.Database;
import dev.lull.support.http.Https;
import java.time.Duration;
import javax.net.ssl.SSLContext;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.springdoc.core.configuration.SpringDocConfiguration;
import org.springdoc.core.properties.SpringDocConfigProperties;
import org.springdoc.webmvc.core.configuration.SpringDocWebMvcConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.http.converter.autoconfigure.HttpMessageConvertersAutoConfiguration;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.jetty.JettyWebServer;
import org.springframework.boot.jetty.servlet.JettyServletWebServerFactory;
import org.springframework.boot.web.server.Shutdown;
import org.springframework.boot.web.server.WebServer;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.boot.webmvc.autoconfigure.DispatcherServletAutoConfiguration;
import org.springframework.boot.webmvc.autoconfigure.WebMvcAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/**
 * The Spring context: Jetty, and MVC for the admin API. Listing its parts, instead of scanning for
 * them, keeps the start short.
 */
@Configuration(proxyBeanMethods = false)
@Import(AdminApi.class)
@ImportAutoConfiguration({
  DispatcherServletAutoConfiguration.class,
  WebMvcAutoConfiguration.class,
  JacksonAutoConfiguration.class,
  HttpMessageConvertersAutoConfiguration.class,
  SpringDocConfiguration.class,
  SpringDocConfigProperties.class,
  SpringDocWebMvcConfiguration.class
})
class Web {

  private static final int MAX_CONNECTIONS = 10_000;
  private static final int MAX_HEADERS = 64 << 10;

  /**
   * While the server stops, a connection may be silent for as long as a request waits to commit.
   */
  private static final Duration IDLE_TIMEOUT_WHILE_STOPPING = Duration.ofSeconds(5);

  /**
   * Refuses new requests, and must be called before the context is closed. Spring Boot waits for
   * the requests that are under way, but lets more begin on open connections. Their events would be
   * stored and then get no answer.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // Closing the context does the waiting.
  static void turnRequestsAway(ApplicationContext context) {
    serverOf(context).getDescendant(GracefulHandler.class).shutdown();
  }

  static void renewCertificate(ApplicationContext context, SSLContext certificate) {
    Https.renew((ServerConnector) serverOf(context).getConnectors()[0], certificate);
  }

  private static Server serverOf(ApplicationContext context) {
    WebServer started = ((WebServerApplicationContext) context).getWebServer();
    return ((JettyWebServer) requireNonNull(started)).getServer();
  }

  @Bean
  JettyServletWebServerFactory jetty(Config config, Router router, WebThreads threads) {
    ServerSettings settings = config.server();
    JettyServletWebServerFactory factory = new JettyServletWebServerFactory(settings.port());
    factory.setAddress(settings.host());
    factory.setThreadPool(threads);
    factory.setShutdown(Shutdown.GRACEFUL);
    factory.addServerCustomizers(
        server -> {
          // Jetty trusts that the router never blocks only if the tree of handlers is fixed.
          server.setDynamic(false);
          router.setHandler(server.getHandler());
          ConnectionLimit limit = new ConnectionLimit(MAX_CONNECTIONS, router);
          server.setHandler(limit);
          server.setErrorHandler(Router::refuse);
          ServerConnector connector = (ServerConnector) server.getConnectors()[0];
          limit.watch(connector);
          connector.setAcceptQueueSize(4096);
          connector.setShutdownIdleTimeout(IDLE_TIMEOUT_WHILE_STOPPING.toMillis());
          connector
              .getConnectionFactory(HttpConnectionFactory.class)
              .getHttpConfiguration()
              .setRequestHeaderSize(MAX_HEADERS);
          if (config.certificate() != null) {
            Https.enable(connector, config.certificate().context());
          }
        });
    return factory;
  }

  @Bean
  Gateway gateway(CurrentGateway current) {
    return current.get();
  }

  @Bean
  Database database(Gateway gateway) {
    return gateway.database;
  }

  @Bean
  Pipeline pipeline(Gateway gateway) {
    return gateway.pipeline;
  }

  @Bean
  Refusals refusals(Gateway gateway) {
    return gateway.refusals;
  }

  @Bean
  Fetchers fetchers(Gateway gateway) {
    return gateway.fetchers;
  }

  @Bean
  History history(Gateway gateway) {
    return new History(gateway.database);
  }

  @Bean
  Eraser eraser(Gateway gateway) {
    return new Eraser(gateway.database, gateway.pipeline, gateway.dataOwners);
  }

  @Bean
  SinkControl sinkControl(Gateway gateway) {
    return gateway.sinks.control();
  }
}
