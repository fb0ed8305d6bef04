package dev.lull.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.database.EmbeddedPostgres;
import dev.lull.testing.Ports;
import dev.lull.testing.Program;
import dev.lull.testing.TestPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.springframework.util.FileSystemUtils;

/** Real servers with {@code wal_level = logical}, which start when they are first needed. */
public final class LogicalPostgres {

  private static final Path DEBIAN_15 = Path.of("/usr/lib/postgresql/15/bin");
  private static final String SETTINGS =
      "wal_level = logical\nmax_replication_slots = 50\ntimezone = 'Asia/Kathmandu'\n";

  private static LogicalPostgres embedded;
  private static LogicalPostgres oldest;

  private final String version;
  private final DatabaseAddress address;

  private LogicalPostgres(String version, DatabaseAddress address) {
    this.version = version;
    this.address = address;
  }

  /** The embedded server's version. */
  public static synchronized LogicalPostgres embedded() {
    if (embedded == null) {
      Path folder = newFolder();
      EmbeddedPostgres server = startIn(folder);
      removeAtExit(folder, server::close);
      embedded = new LogicalPostgres("18", EmbeddedPostgres.address(folder));
    }
    return embedded;
  }

  /** The embedded version, and version 15 where it is installed. */
  static synchronized List<LogicalPostgres> all() {
    if (!Files.exists(DEBIAN_15)) {
      System.out.println("PostgreSQL 15 is not installed, so its tests are left out");
      return List.of(embedded());
    }
    if (oldest == null) {
      oldest = startDebians();
    }
    return List.of(oldest, embedded());
  }

  /** A server of the caller's own, which starts again on the same port after a crash. */
  public static EmbeddedPostgres startIn(Path folder) {
    EmbeddedPostgres.start(folder).close();
    configure(folder.resolve("pgdata"));
    return EmbeddedPostgres.start(folder);
  }

  /** A new database in which these statements have been run. */
  public DatabaseAddress newDatabase(String statements) {
    String name = "shop_" + UUID.randomUUID().toString().substring(0, 8);
    TestPostgres.query(address, "CREATE DATABASE " + name);
    DatabaseAddress created =
        new DatabaseAddress(
            address.location().replaceFirst("/.*", "/" + name), address.user(), address.password());
    TestPostgres.query(created, statements);
    return created;
  }

  @Override
  public String toString() {
    return version;
  }

  private static LogicalPostgres startDebians() {
    Path folder = newFolder();
    int port = Ports.free();
    run(folder, "initdb", "-Ddata", "-Ulull", "--auth=trust", "-EUTF8", "--no-locale", "--no-sync");
    configure(folder.resolve("data"));
    run(folder, "pg_ctl", "start", "-Ddata", "-llog", "-o-F -k '' -h 127.0.0.1 -p " + port);
    removeAtExit(folder, () -> run(folder, "pg_ctl", "stop", "-Ddata", "-mimmediate"));
    return new LogicalPostgres(
        "15", new DatabaseAddress("127.0.0.1:" + port + "/postgres", "lull", null));
  }

  private static void run(Path folder, String program, String... arguments) {
    // PostgreSQL refuses to run as root. In a new user namespace it is nobody, with our files.
    List<String> command =
        new ArrayList<>(
            System.getProperty("user.name").equals("root")
                ? List.of("unshare", "--user")
                : List.of());
    command.add(DEBIAN_15.resolve(program).toString());
    command.addAll(List.of(arguments));
    Program running = new Program(folder, Map.of(), command);
    assertThat(running.awaitExit()).as(running::output).isZero();
  }

  private static void configure(Path data) {
    try {
      Files.writeString(data.resolve("postgresql.auto.conf"), SETTINGS);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Path newFolder() {
    return org.assertj.core.util.Files.newTemporaryFolder().toPath();
  }

  private static void removeAtExit(Path folder, Runnable stop) {
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  stop.run();
                  FileSystemUtils.deleteRecursively(folder.toFile());
                }));
  }
}
