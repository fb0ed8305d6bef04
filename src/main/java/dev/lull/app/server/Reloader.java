package dev.lull.app.server;

import dev.lull.app.admin.AdminAccess;
import dev.lull.app.admin.Reloading;
import dev.lull.engine.audit.Act;
import dev.lull.support.concurrent.Loop;
import dev.lull.support.config.ConfigException;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.config.ServerSettings;
import dev.lull.support.database.DatabaseException;
import dev.lull.support.http.Problem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the configuration again, hands it to the gateway, and says what differs. */
final class Reloader implements Reloading, AutoCloseable {

  private static final Logger log = LoggerFactory.getLogger(Reloader.class);

  private final Supplier<ConfigFile> file;
  private final AdminAccess access;
  private final CurrentGateway gateway;
  private final Consumer<SSLContext> renewCertificate;
  private final Loop finishing = new Loop("finishing a reload", this::finishOnce);

  /** The certificate that the server shows, or null if it serves plain HTTP. */
  private ServerSettings.@Nullable Certificate certificate;

  /** The configuration of a reload that an outage of the database interrupted. */
  private @Nullable Config unfinished;

  /** Who asked for the present reload, until the audit trail has that. */
  private @Nullable String unrecordedBy;

  Reloader(
      Supplier<ConfigFile> file,
      AdminAccess access,
      CurrentGateway gateway,
      Consumer<SSLContext> renewCertificate) {
    this.renewCertificate = renewCertificate;
    this.certificate = gateway.get().config().certificate();
    this.access = access;
    this.file = file;
    this.gateway = gateway;
    finishing.start();
  }

  @Override
  public synchronized Reloaded reload(String by) {
    try {
      Reloaded reloaded = apply(file.get(), by);
      log.info(reloaded.message());
      return reloaded;
    } catch (ConfigException e) {
      log.warn("Not reloaded, and nothing has changed: {}", e.getMessage());
      throw e;
    } catch (DatabaseException e) {
      String delay =
          "The file is valid, and will be applied as soon as the database answers: "
              + e.getMessage();
      log.warn(delay);
      finishing.wake();
      throw new Problem(503, delay);
    }
  }

  @Override
  public void close() {
    finishing.close();
  }

  private synchronized Duration finishOnce() {
    if (unfinished != null) {
      log.info(configure(unfinished, List.of()).message());
    }
    return Duration.ofDays(1);
  }

  private Reloaded apply(ConfigFile text, String by) {
    Config running = gateway.get().config();
    Config written = Config.read(text);
    List<String> needsRestart = new ArrayList<>();
    if (!written.server().equals(running.server())) {
      needsRestart.add("server");
    }
    if (!written.database().equals(running.database())) {
      needsRestart.add("database");
    }
    unrecordedBy = by;
    // Access rules depend on the address that the server listens on, which a reload cannot change.
    return configure(
        needsRestart.isEmpty() ? written : running.withSourcesAndSinksOf(text), needsRestart);
  }

  private Reloaded configure(Config next, List<String> needsRestart) {
    Map<String, String> before = gateway.get().config().parts();
    // The tokens and the certificate come first, so that they can change while the database is
    // away.
    access.use(next.tokens());
    List<String> changed = new ArrayList<>(renew(next.certificate()));
    unfinished = next;

    Map<String, String> after = next.parts();
    changed.addAll(
        names(
            after, name -> before.containsKey(name) && !before.get(name).equals(after.get(name))));
    Reloaded reloaded =
        new Reloaded(
            names(after, name -> !before.containsKey(name)),
            changed,
            names(before, name -> !after.containsKey(name)),
            needsRestart);
    record(reloaded);
    gateway.configure(next);
    unfinished = null;
    return reloaded;
  }

  /** A reload changes the node and not the database, so it is recorded before it is applied. */
  private void record(Reloaded reloaded) {
    List<String> parts =
        Stream.of(reloaded.added(), reloaded.changed(), reloaded.removed())
            .flatMap(List::stream)
            .toList();
    if (unrecordedBy != null && !parts.isEmpty()) {
      Act act = new Act(unrecordedBy, "reload", String.join(", ", parts));
      gateway.get().database.run(sql -> act.record(sql, parts.size()));
    }
    unrecordedBy = null;
  }

  /** Returns the name of the setting if it has changed. Turning TLS on or off needs a restart. */
  private List<String> renew(ServerSettings.@Nullable Certificate next) {
    if (certificate == null
        || next == null
        || next.fingerprint().equals(certificate.fingerprint())) {
      return List.of();
    }
    renewCertificate.accept(next.context());
    certificate = next;
    return List.of("server.tls");
  }

  private static List<String> names(Map<String, String> parts, Predicate<String> wanted) {
    return parts.keySet().stream().filter(wanted).toList();
  }
}
