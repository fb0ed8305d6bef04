package dev.lull.faults;

import static dev.lull.testing.TestPostgres.query;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.database.Backup;
import dev.lull.support.database.Connector;
import dev.lull.support.database.EmbeddedPostgres;
import dev.lull.support.database.Restore;
import dev.lull.testing.DatabaseProxy;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/**
 * A real PostgreSQL primary behind one address, with a streaming standby and backups on request. It
 * needs only the embedded server's programs, so it takes base backups through SQL.
 */
final class ReplicatedPostgres implements AutoCloseable {

  private final Path root;
  private final Path programs;
  private final DatabaseProxy proxy;
  private Server primary;
  private Server standby;
  private DatabaseProxy replication;
  private int copies;

  private record Server(Path folder, EmbeddedPostgres process, DatabaseAddress address) {
    static Server start(Path folder) {
      return new Server(folder, EmbeddedPostgres.start(folder), EmbeddedPostgres.address(folder));
    }

    void discard() {
      process.close();
      FileSystemUtils.deleteRecursively(folder.resolve("pgdata").toFile());
    }
  }

  ReplicatedPostgres(Path root) throws IOException {
    this.root = root;
    this.primary = Server.start(root.resolve("first"));
    this.proxy = new DatabaseProxy(primary.address);
    try (Stream<Path> files = Files.list(primary.folder)) {
      this.programs = files.filter(file -> name(file).startsWith("postgres-")).findAny().get();
    }
    set("wal_keep_size", "1GB");
  }

  /** The proxy through which gateways reach whichever server is the primary. */
  DatabaseProxy proxy() {
    return proxy;
  }

  /** The primary's own address. */
  DatabaseAddress address() {
    return primary.address;
  }

  /** Kills the primary, which then starts again by itself. */
  void crash() throws IOException {
    Crashes.crash(primary.folder);
  }

  /** Makes new sessions read-only, or writable again. Sessions that are open keep their mode. */
  void setReadOnly(boolean readOnly) {
    query(
        primary.address,
        "SET TRANSACTION READ WRITE; ALTER DATABASE postgres SET default_transaction_read_only = "
            + readOnly);
  }

  /** Starts a standby, and returns once it streams. */
  void addStandby(boolean synchronous) throws IOException {
    Path folder = takeBaseBackup();
    replication = new DatabaseProxy(primary.address);
    Files.createFile(folder.resolve("pgdata/standby.signal"));
    Files.writeString(
        folder.resolve("pgdata/postgresql.auto.conf"),
        "primary_conninfo = 'host=127.0.0.1 port=%d user=%s password=%s dbname=postgres'\n"
            .formatted(
                URI.create("tcp://" + replication.address().location()).getPort(),
                primary.address.user(),
                primary.address.password()),
        APPEND);
    standby = Server.start(folder);
    set("synchronous_standby_names", synchronous ? "*" : "");
    awaitReplication(synchronous ? "sync_state = 'sync'" : "true");
  }

  /** Restarts the primary for logical replication, and adds an asynchronous standby. */
  void addStandbyThatKeepsSlots() throws IOException {
    query(primary.address, "ALTER SYSTEM SET wal_level = logical");
    query(primary.address, "ALTER SYSTEM SET hot_standby_feedback = on");
    query(primary.address, "ALTER SYSTEM SET primary_slot_name = standby");
    primary.process.close();
    primary = Server.start(primary.folder);
    proxy.redirect(primary.address);
    query(primary.address, "SELECT pg_create_physical_replication_slot('standby', true)");
    addStandby(false);
  }

  /** False if the standby kept none, as it does until a slot's reader has caught up with it. */
  boolean copySlotsToStandby() {
    query(primary.address, "SELECT pg_log_standby_snapshot()");
    awaitStandby();
    query(standby.address, "SELECT pg_sync_replication_slots()");
    return !query(
            standby.address, "SELECT 1 FROM pg_replication_slots WHERE synced AND NOT temporary")
        .isEmpty();
  }

  /** Lets the standby catch up, and then keeps from it all that the primary commits. */
  void stallReplication() {
    awaitStandby();
    replication.freeze();
  }

  /** Kills the primary and promotes the standby. */
  void failOver() throws IOException {
    replication.freeze();
    proxy.redirect(standby.address);
    crash();
    promote();
  }

  /** Stops the primary cleanly, which hands the standby all of its log, and promotes that. */
  void switchOver() throws IOException {
    primary.process.close();
    proxy.redirect(standby.address);
    promote();
  }

  /** Copies the primary's files while it runs, and returns the folder of the copy. */
  Path takeBaseBackup() throws IOException {
    Path folder = Files.createDirectories(root.resolve("copy-" + ++copies));
    Files.createFile(folder.resolve("lull.lock"));
    Files.copy(primary.folder.resolve("password"), folder.resolve("password"));
    Files.createSymbolicLink(folder.resolve(name(programs)), programs);
    Path from = primary.folder.resolve("pgdata");
    Path to = folder.resolve("pgdata");
    Path log = from.resolve("pg_wal");
    try (var session = Connector.asOperator(primary.address);
        var statement = session.createStatement()) {
      var start = statement.executeQuery("SELECT pg_walfile_name(pg_backup_start('test', true))");
      start.next();
      String firstSegment = start.getString(1);
      copy(from, to, file -> !file.startsWith(log) && !name(file).startsWith("postmaster."));
      var stop =
          statement.executeQuery(
              "SELECT labelfile, pg_walfile_name(lsn) FROM pg_backup_stop(false)");
      stop.next();
      Files.writeString(to.resolve("backup_label"), stop.getString(1));
      String lastSegment = stop.getString(2);
      copy(
          log,
          to.resolve("pg_wal"),
          file ->
              name(file).endsWith(".history")
                  || (name(file).compareTo(firstSegment) >= 0
                      && name(file).compareTo(lastSegment) <= 0));
    } catch (SQLException e) {
      throw new IOException(e);
    }
    return folder;
  }

  /** Replaces the primary with a base backup. It goes on in the same timeline, as after a crash. */
  void restoreBaseBackup(Path folder) {
    primary.discard();
    primary = Server.start(folder);
    proxy.redirect(primary.address);
  }

  /** Writes a backup of the gateway's tables, as {@code lull backup} does. */
  void takeDump() {
    Backup.write(primary.address, root.resolve("dump"), rows -> {});
  }

  /** Drops the tables, as {@code pg_restore --clean} does first. Open sessions go on. */
  void dropTables() {
    // The long timeout makes a node, and not this statement, the loser of any deadlock.
    query(primary.address, "SET deadlock_timeout = '1min'; DROP SCHEMA public CASCADE");
  }

  void loadDump() {
    Restore.of(root.resolve("dump")).into(primary.address, rows -> {});
  }

  @Override
  public void close() throws IOException {
    proxy.close();
    primary.discard();
    if (standby != null) {
      replication.close();
      standby.discard();
    }
  }

  private void promote() throws IOException {
    replication.cutAll();
    replication.close();
    query(standby.address, "SELECT pg_promote()");
    primary.discard();
    primary = standby;
    standby = null;
  }

  private void awaitStandby() {
    String written = query(primary.address, "SELECT pg_current_wal_flush_lsn()").get(0);
    awaitReplication("application_name = 'walreceiver' AND flush_lsn >= '" + written + "'");
  }

  private void awaitReplication(String condition) {
    String streaming = "SELECT pid FROM pg_stat_replication WHERE state = 'streaming' AND ";
    Wait.until(() -> assertThat(query(primary.address, streaming + condition)).isNotEmpty());
  }

  private void set(String setting, String value) {
    query(primary.address, "ALTER SYSTEM SET %s = '%s'".formatted(setting, value));
    query(primary.address, "SELECT pg_reload_conf()");
    Wait.until(
        () -> assertThat(query(primary.address, "SHOW " + setting)).isEqualTo(List.of(value)));
  }

  /** Copies all folders, and the wanted files. A running server removes some files meanwhile. */
  private static void copy(Path from, Path to, Predicate<Path> wanted) throws IOException {
    Files.walkFileTree(
        from,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes)
              throws IOException {
            Path copy = Files.createDirectories(to.resolve(from.relativize(folder)));
            Files.setPosixFilePermissions(copy, Files.getPosixFilePermissions(from));
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes)
              throws IOException {
            try {
              if (wanted.test(file)) {
                Files.copy(file, to.resolve(from.relativize(file)));
              }
              return FileVisitResult.CONTINUE;
            } catch (IOException e) {
              return visitFileFailed(file, e);
            }
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException e) throws IOException {
            return e instanceof NoSuchFileException
                ? FileVisitResult.CONTINUE
                : super.visitFileFailed(file, e);
          }
        });
  }

  private static String name(Path file) {
    return file.getFileName().toString();
  }
}
