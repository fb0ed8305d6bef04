package dev.lull.support.database;

import dev.lull.support.concurrent.Loop;
import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.config.OwnerOnly;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.FileSystemUtils;

/**
 * A PostgreSQL server of the gateway's own: durable, on loopback, behind a generated password, with
 * its data in an owner-only folder. It runs in a session of its own, so that Ctrl-C reaches the
 * gateway alone and the gateway can stop it last.
 */
public final class EmbeddedPostgres implements AutoCloseable {

  private static final Logger log = LoggerFactory.getLogger(EmbeddedPostgres.class);
  private static final String USER = "lull";

  // These go on the command line, so that no configuration file can turn durability off.
  private static final String SETTINGS =
      "-c fsync=on -c synchronous_commit=on -c full_page_writes=on"
          + " -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
          + " -c shared_buffers=256MB -c max_wal_size=2GB -c autovacuum_naptime=10s"
          + " -c io_method=sync -c log_checkpoints=off -c log_min_error_statement=panic"
          + " -c log_error_verbosity=terse";

  private final Path folder;
  private final FileChannel lock;
  private final PostgresBinaries binaries;
  private final int port = freePort();
  private final Loop supervisor = new Loop("the embedded database", this::superviseOnce);
  private Optional<ProcessHandle> server = Optional.empty();

  private EmbeddedPostgres(Path folder, FileChannel lock) throws IOException {
    this.folder = folder;
    this.lock = lock;
    this.binaries = PostgresBinaries.in(folder);
  }

  public static EmbeddedPostgres start(Path folder) {
    try {
      FileChannel lock = lock(folder);
      EmbeddedPostgres server = new EmbeddedPostgres(folder.toRealPath(), lock);
      server.initialize();
      // A server outlives a gateway that was killed. Restarting it ends that gateway's sessions.
      server.stop();
      server.launch();
      server.supervisor.start();
      return server;
    } catch (IOException e) {
      String why = e instanceof FileSystemException ? e.toString() : e.getMessage();
      throw new DatabaseException("cannot start the embedded database in " + folder + ": " + why);
    }
  }

  static boolean isRunning(Path folder) {
    try {
      return findServer(folder.toRealPath()).isPresent();
    } catch (IOException e) {
      throw new DatabaseException("cannot read the embedded database's folder: " + e);
    }
  }

  /** Where the server of a running gateway listens. */
  public static DatabaseAddress address(Path folder) {
    try {
      int port = Integer.parseInt(Files.readAllLines(pidFile(folder)).get(3));
      return new DatabaseAddress(
          "127.0.0.1:" + port + "/postgres", USER, Files.readString(passwordFile(folder)).strip());
    } catch (NoSuchFileException e) {
      throw new DatabaseException(
          "no embedded database is running in " + folder + "; start the gateway first");
    } catch (IOException e) {
      throw new DatabaseException("cannot read the embedded database's folder: " + e);
    }
  }

  @Override
  public void close() {
    supervisor.close();
    try (lock) {
      stop();
    } catch (IOException e) {
      log.warn("The embedded database did not stop cleanly: {}", e.getMessage());
    }
  }

  private static FileChannel lock(Path folder) throws IOException {
    Path lockFile = folder.resolve("lull.lock");
    if (Files.isDirectory(folder) && !Files.exists(lockFile)) {
      try (Stream<Path> files = Files.list(folder)) {
        if (files.anyMatch(file -> !file.endsWith("lost+found"))) {
          throw new IOException(
              "the folder holds other files; give database.db_path one of its own");
        }
      }
    }
    OwnerOnly.createFolder(folder);
    FileChannel channel =
        FileChannel.open(lockFile, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    if (channel.tryLock() == null) {
      channel.close();
      throw new IOException("another gateway is using it");
    }
    return channel;
  }

  private void initialize() throws IOException {
    if (!Files.exists(data(folder))) {
      Path draft = folder.resolve("initializing");
      FileSystemUtils.deleteRecursively(draft);
      OwnerOnly.secret(passwordFile(folder));
      binaries.run(
          "initdb",
          "--pgdata=" + draft,
          "--username=" + USER,
          "--pwfile=" + passwordFile(folder),
          "--auth=scram-sha-256",
          "--encoding=UTF8",
          "--locale=C");
      Files.move(draft, data(folder), StandardCopyOption.ATOMIC_MOVE);
      try (FileChannel directory = FileChannel.open(folder)) {
        directory.force(true);
      }
    }
    String major = Files.readString(data(folder).resolve("PG_VERSION")).strip();
    if (!PostgresBinaries.VERSION.startsWith(major + ".")) {
      throw new IOException(
          "its data is from PostgreSQL "
              + major
              + ", and this jar has "
              + PostgresBinaries.VERSION);
    }
  }

  private void launch() throws IOException {
    // PostgreSQL would mistake any process that has the old pid for a running server.
    Files.deleteIfExists(pidFile(folder));
    Path logFile = folder.resolve("postgres.log");
    try {
      binaries.run(
          "pg_ctl",
          "start",
          "--silent",
          "--timeout=3600",
          "--pgdata=" + data(folder),
          "--log=" + logFile,
          "--options=-p " + port + " " + SETTINGS);
    } catch (IOException e) {
      throw new IOException(e.getMessage() + " (see " + logFile + ")", e);
    }
  }

  private void stop() throws IOException {
    if (findServer(folder).isPresent()) {
      binaries.run(
          "pg_ctl", "stop", "--silent", "--mode=fast", "--timeout=300", "--pgdata=" + data(folder));
    }
  }

  /** The process that the pid file names, unless another program has that pid by now. */
  private static Optional<ProcessHandle> findServer(Path folder) throws IOException {
    if (!Files.exists(pidFile(folder))) {
      return Optional.empty();
    }
    String start = "postgres -D " + data(folder) + " ";
    return Files.readAllLines(pidFile(folder)).stream()
        .limit(1)
        .filter(line -> line.matches("\\d+"))
        .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)).stream())
        .filter(process -> process.info().commandLine().orElse("").contains(start))
        .findFirst();
  }

  private Duration superviseOnce() {
    try {
      // Where no init process reaps it, a dead server remains as a zombie, which has no command.
      if (server.flatMap(process -> process.info().command()).isEmpty()) {
        server = findServer(folder);
      }
      if (server.isEmpty()) {
        launch();
        log.warn("The embedded database had stopped, and was started again");
      }
      return Duration.ofSeconds(1);
    } catch (IOException e) {
      throw new DatabaseException(String.valueOf(e.getMessage()));
    }
  }

  private static Path data(Path folder) {
    return folder.resolve("pgdata");
  }

  private static Path pidFile(Path folder) {
    return data(folder).resolve("postmaster.pid");
  }

  private static Path passwordFile(Path folder) {
    return folder.resolve("password");
  }

  private static int freePort() {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
