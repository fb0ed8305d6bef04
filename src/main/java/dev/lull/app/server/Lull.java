package dev.lull.app.server;

import static java.util.Objects.requireNonNull;

import dev.lull.app.admin.AdminAccess;
import dev.lull.app.admin.AdminApi;
import dev.lull.app.admin.Installation;
import dev.lull.engine.cluster.Node;
import dev.lull.sink.delivery.operator.SinkStatuses;
import dev.lull.support.concurrent.Threads;
import dev.lull.support.config.ConfigException;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.config.ServerSettings;
import dev.lull.support.database.Database;
import dev.lull.support.database.DatabaseException;
import dev.lull.support.http.Problem;
import dev.lull.support.text.InvalidInputException;
import java.net.BindException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.Banner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/** A running gateway: its database, its pipeline and sinks, and its HTTP server. */
public final class Lull implements AutoCloseable {

  private static final Logger log = LoggerFactory.getLogger(Lull.class);

  private final Supplier<ConfigFile> file;
  private final Config config;
  private final AdminAccess access;
  private final WebThreads threads = new WebThreads();
  private final CompletableFuture<Storage> storage;
  private volatile @Nullable CurrentGateway gateway;
  private @Nullable ConfigurableApplicationContext web;

  private Lull(Supplier<ConfigFile> file) {
    this.file = file;
    this.config = Config.read(file.get());
    this.access = new AdminAccess(config.server(), config.database(), config.tokens());
    // The database starts while Spring does.
    this.storage =
        CompletableFuture.supplyAsync(
            () -> Storage.open(config.database()), Threads.pool("starting the database", 1));
  }

  /**
   * Returns once requests are being served.
   *
   * @param file reads the configuration, now and for each reload
   * @param early is given the instance before it starts, so that a signal can stop it meanwhile
   */
  public static Lull start(Supplier<ConfigFile> file, Consumer<Lull> early) {
    Lull lull = new Lull(file);
    early.accept(lull);
    try {
      lull.serve();
      return lull;
    } catch (RuntimeException e) {
      lull.close();
      throw explain(e, lull.config.server());
    }
  }

  /** Reloads for a caller that takes no answer, such as a signal. The log has the outcome. */
  public synchronized void reload() {
    try {
      if (web != null) {
        web.getBean(Reloader.class).reload("(signal)");
      }
    } catch (ConfigException | Problem logged) {
      // The gateway carries on.
    }
  }

  /** Finishes the requests and deliveries that are under way, and then stops the database. */
  @Override
  public synchronized void close() {
    if (gateway != null) {
      gateway.get().sinks.hangUp();
    }
    if (web != null) {
      Web.turnRequestsAway(web);
      web.close();
      web = null;
    }
    if (gateway != null) {
      gateway.close();
      gateway = null;
    }
    storage.thenAccept(Storage::close).exceptionally(neverOpened -> null).join();
    storage.obtrudeException(new IllegalStateException("stopped"));
  }

  private synchronized void serve() {
    // The port opens only once there is a gateway.
    Router router = new Router(access, () -> requireNonNull(gateway).get().routes());
    SpringApplication spring = new SpringApplication(Web.class);
    spring.setWebApplicationType(WebApplicationType.SERVLET);
    spring.setBannerMode(Banner.Mode.OFF);
    spring.setLogStartupInfo(false);
    spring.setRegisterShutdownHook(false);
    spring.setLazyInitialization(true);
    spring.setEnvironment(environment());
    // Boot's listeners would look for application.yaml and take over logging.
    spring.setListeners(List.of());
    spring.addInitializers(
        (GenericApplicationContext context) -> {
          context.registerBean(Config.class, () -> config);
          context.getBeanFactory().registerSingleton("router", router);
          context.getBeanFactory().registerSingleton("threads", threads);
          context.registerBean(
              Reloader.class,
              () ->
                  new Reloader(
                      file,
                      access,
                      requireNonNull(gateway),
                      renewed -> Web.renewCertificate(context, renewed)));
          GatewayScope scope = new GatewayScope();
          context.addBeanFactoryPostProcessor(scope);
          // This bean is not lazy, so it is made after the web server and before the port opens.
          context.registerBean(
              CurrentGateway.class,
              () -> startGateway(scope::clear),
              bean -> {
                bean.setLazyInit(false);
                bean.setDestroyMethodName("");
              });
        });
    web = spring.run();
    announce();
  }

  private CurrentGateway startGateway(Runnable onReplaced) {
    Database database = storage.join().database();
    gateway =
        new CurrentGateway(
            Gateway.start(config, database, new Node(), access, threads.answering()), onReplaced);
    warnOfAbsentSinks(gateway.get());
    return gateway;
  }

  private static void warnOfAbsentSinks(Gateway running) {
    running.database.transaction(running.sinkStatuses()::read).stream()
        .filter(sink -> sink.state() == SinkStatuses.State.ABSENT)
        .forEach(
            sink ->
                log.warn(
                    "Sink {} is no longer configured, and its events are kept; \"lull sink delete {}\" lets them go",
                    sink.name(),
                    sink.name()));
  }

  /**
   * The port is open by now, so this must not use the database, whose failure would end the start.
   */
  private void announce() {
    log.info(
        "Lull {} runs {}, on {}",
        Installation.version(),
        config.origin(),
        storage.join().description());
    config.summary().forEach(log::info);
    log.info(
        "Console: {}/ (sign in with {})",
        config.server().localUrl(),
        config.server().adminToken() == null
            ? "the token in " + AdminAccess.tokenFile(config.database().folder())
            : "server.admin_token");
  }

  /** Spring's environment, without the process's variables: only Lull's file configures it. */
  private static ConfigurableEnvironment environment() {
    ConfigurableEnvironment environment = new AbstractEnvironment() {};
    environment
        .getPropertySources()
        .addFirst(new MapPropertySource("admin API", AdminApi.PROPERTIES));
    return environment;
  }

  private static RuntimeException explain(RuntimeException failure, ServerSettings server) {
    if (NestedExceptionUtils.getMostSpecificCause(failure) instanceof BindException refusal) {
      return new InvalidInputException(
          "cannot listen on %s:%d: %s"
              .formatted(server.host().getHostAddress(), server.port(), refusal.getMessage()));
    }
    return Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
        .filter(DatabaseException.class::isInstance)
        .map(RuntimeException.class::cast)
        .findFirst()
        .orElse(failure);
  }
}
