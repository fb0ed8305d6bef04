package dev.lull.engine.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lull.support.concurrent.Loop;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Database;
import dev.lull.support.database.DatabaseException;
import dev.lull.support.database.Sql;
import dev.lull.support.database.StatementBatch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a node's row in {@code nodes} alive and acquires the leases that the node wants. It also
 * notices a gap in time: an outage of all nodes, or a clock that was set back.
 */
public final class Heartbeat implements AutoCloseable {

  private static final Duration INTERVAL = Duration.ofSeconds(1);
  private static final Duration HEALTH_TIMEOUT = Duration.ofSeconds(3);

  /** Heartbeats run one at a time, so that none revives a node while its leases are being taken. */
  private static final String LOCK =
      "SELECT pg_advisory_xact_lock(1819634796, 'nodes'::regclass::int)";

  /**
   * The gap in microseconds. It is negative if the clock was set back, and null if there is none.
   */
  private static final String GAP =
      """
      (SELECT CASE WHEN max(alive_until) < gateway_now() OR max(seen_at) > gateway_now()
                   THEN (1e6 * extract(epoch FROM gateway_now() - max(seen_at)))::bigint END
       FROM nodes)""";

  private final Database database;
  private final Node node;
  private final Recovery recovery;
  private final String host = hostName() + " (pid " + ProcessHandle.current().pid() + ")";
  private final Loop loop = new Loop("the heartbeat", this::runOnce).loggingRecovery();
  private final AtomicReference<CompletableFuture<Boolean>> nextBeat =
      new AtomicReference<>(new CompletableFuture<>());

  /** The leases that the last heartbeat asked for, or null if it may not have committed. */
  private @Nullable List<Lease> lastWanted;

  /** Moves deadlines after a gap in time, before any node goes on. */
  public interface Recovery {
    /** The gap is how long no node was alive or, if negative, how far the clock was set back. */
    void after(Duration gap, Sql sql);
  }

  public Heartbeat(Database database, Node node, Recovery recovery) {
    this.database = database;
    this.node = node;
    this.recovery = recovery;
    node.onChange(loop::wake);
  }

  public void start() {
    loop.start();
  }

  /** Whether the database takes a write right now. */
  public CompletableFuture<Boolean> checkHealth() {
    CompletableFuture<Boolean> beat = requireNonNull(nextBeat.get()).copy();
    loop.wake();
    return beat.completeOnTimeout(false, HEALTH_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
  }

  public synchronized Duration runOnce() {
    CompletableFuture<Boolean> beat = requireNonNull(nextBeat.getAndSet(new CompletableFuture<>()));
    try {
      try {
        beat();
      } catch (DatabaseException e) {
        if (!e.isConflict()) {
          throw e;
        }
        database.run(this::recover);
        beat();
      }
      beat.complete(true);
    } finally {
      beat.complete(false);
    }
    return INTERVAL;
  }

  /** Frees this node's leases at once. If it was the last node, the outage starts now. */
  @Override
  public void close() {
    loop.close();
    node.dropLeases();
    // In a database that has changed, the row belongs to this node's successor.
    if (!database.hasChanged()) {
      database.send(
          new StatementBatch()
              .update(
                  "UPDATE nodes SET seen_at = gateway_now(), alive_until = gateway_now() WHERE id = ? AND alive_until > gateway_now()",
                  node.id()));
    }
  }

  /** {@code InetAddress.getLocalHost} would ask DNS, which can hang the start. */
  private static String hostName() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    } catch (IOException notLinux) {
      return requireNonNullElse(System.getenv("HOSTNAME"), "a node");
    }
  }

  private void beat() {
    long startedAt = node.nanoTime();
    List<Lease> wanted = node.leases();
    Map<String, Long> epochs = new HashMap<>();
    List<String> locked = new ArrayList<>();
    // The check comes first, since renewing this node's row would hide a gap.
    StatementBatch batch = renew(new StatementBatch().update(LOCK).check(GAP + " IS NULL"));
    if (!wanted.equals(lastWanted) || !wanted.stream().allMatch(Lease::isHeld)) {
      acquire(batch, wanted.stream().map(Lease::job).distinct().toList(), locked::add);
    }
    batch.forEach(
        "SELECT job, epoch FROM leases WHERE holder = ?",
        row -> epochs.put(row.text("job"), row.number("epoch")),
        node.id());
    batch.forEach(
        "SELECT gateway_now() AS now, EXISTS (SELECT FROM nodes WHERE id <> ? AND alive_until > gateway_now()) AS peers",
        row -> node.confirm(startedAt, row.instant("now"), row.flag("peers")),
        node.id());
    lastWanted = null;
    database.send(batch);
    lastWanted = wanted;
    wanted.forEach(lease -> lease.update(epochs.getOrDefault(lease.job(), Lease.NOT_HELD)));
    if (!locked.isEmpty()) {
      database.evictFrozenSessions();
    }
  }

  private StatementBatch renew(StatementBatch batch) {
    return batch.update(
        """
        INSERT INTO nodes (id, beats, host, configuration, started_at, seen_at, alive_until)
        VALUES (?, ?, ?, ?::json, gateway_now(), gateway_now(), gateway_now() + ?::interval)
        ON CONFLICT (id) DO UPDATE
        SET beats = excluded.beats, configuration = excluded.configuration,
            seen_at = excluded.seen_at, alive_until = excluded.alive_until
        """,
        node.id(),
        node.beats() + 1,
        host,
        node.configuration().toString(),
        Node.LIFETIME.toString());
  }

  /**
   * Releases the leases that are no longer wanted, and takes the wanted ones that no live node
   * holds. A lease that a former holder's transaction has locked is reported to {@code locked}, and
   * left for the next heartbeat.
   */
  private void acquire(StatementBatch batch, List<String> names, Consumer<String> locked) {
    Columns<String> jobs = Columns.of(names).text(job -> job);
    batch
        .update(
            "UPDATE leases SET holder = NULL WHERE holder = ? AND job <> ALL (?)", node.id(), jobs)
        .update("INSERT INTO leases (job) SELECT unnest(?) EXCEPT SELECT job FROM leases", jobs)
        .update(
            """
            UPDATE leases SET holder = ?, epoch = epoch + 1 WHERE job = ANY (ARRAY(
              SELECT job FROM leases WHERE job = ANY (?)
                AND NOT EXISTS (SELECT FROM nodes WHERE id = holder AND alive_until > gateway_now())
              FOR UPDATE SKIP LOCKED))
            """,
            node.id(),
            jobs)
        .forEach(
            """
            SELECT job FROM leases WHERE job = ANY (?)
              AND NOT EXISTS (SELECT FROM nodes WHERE id = holder AND alive_until > gateway_now())
            """,
            row -> locked.accept(row.text("job")),
            jobs);
  }

  private void recover(Sql sql) {
    sql.takeAsLongAsNeeded();
    sql.execute(LOCK);
    long micros = sql.number("SELECT " + GAP);
    if (micros != 0) {
      Duration gap = Duration.of(micros, ChronoUnit.MICROS);
      recovery.after(gap, sql);
      if (gap.isNegative()) {
        sql.update(
            "UPDATE nodes SET seen_at = seen_at + ?::interval, alive_until = alive_until + ?::interval",
            gap.toString(),
            gap.toString());
      }
      sql.send(renew(new StatementBatch()));
    }
  }
}
