package dev.lull.engine.cluster;

import dev.lull.support.concurrent.Threads;
import dev.lull.support.database.Sql;
import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** This process, as one of the nodes that share the database. {@link Heartbeat} keeps it alive. */
public final class Node {

  /**
   * A node counts as gone after this long without a heartbeat. If all are gone, that is an outage.
   */
  static final Duration LIFETIME = Duration.ofSeconds(5);

  /** This is less than the lifetime, so that a node ends its jobs before another may take them. */
  private static final Duration TRUSTED_FOR = LIFETIME.minusSeconds(1);

  private static final ScheduledExecutorService LAPSES = Threads.timer("lease lapses");

  private final UUID id;
  private final LongSupplier nanoTime;
  private final DatabaseClock clock;
  private final Set<Lease> leases = ConcurrentHashMap.newKeySet();
  private volatile Json configuration = Json.EMPTY_OBJECT;
  private volatile Runnable beatSoon = () -> {};
  private volatile long trustedUntil;
  private volatile boolean hasPeers;
  private long beats;
  private long lastBeatAt;
  private Future<?> lapse = CompletableFuture.completedFuture(null);

  /** A node as the others see it. {@code parts} has a short hash of each source and sink. */
  public record Member(
      UUID id, String host, Instant startedAt, Instant seenAt, Map<String, String> parts) {}

  public Node() {
    this(System::nanoTime);
  }

  /** For tests that move time by hand. */
  public Node(LongSupplier nanoTime) {
    this(UUID.randomUUID(), nanoTime);
  }

  private Node(UUID id, LongSupplier nanoTime) {
    this.id = id;
    this.nanoTime = nanoTime;
    this.clock = new DatabaseClock(nanoTime);
    this.trustedUntil = nanoTime.getAsLong();
  }

  /** The nodes that are alive, oldest first. */
  public static List<Member> members(Sql sql) {
    return sql.list(
        "SELECT * FROM nodes WHERE alive_until > clock_timestamp() ORDER BY started_at",
        row -> {
          Map<String, String> parts = new TreeMap<>();
          row.json("configuration").forEachMember((part, hash) -> parts.put(part, hash.asText()));
          return new Member(
              row.uuid("id"),
              row.text("host"),
              row.instant("started_at"),
              row.instant("seen_at"),
              parts);
        });
  }

  /**
   * Marks all nodes as gone. A node that knows it is alone then need not wait for a killed
   * predecessor's leases.
   */
  public static void expireOthers(Sql sql) {
    sql.update("UPDATE nodes SET alive_until = seen_at");
  }

  /**
   * Gives up this node's leases, and returns a node with the same id and no other state. The other
   * nodes see no stop and no start, so its filters stay in force.
   */
  public synchronized Node successor() {
    dropLeases();
    Node next = new Node(id, nanoTime);
    next.beats = beats;
    return next;
  }

  /**
   * Whether the database lacks a heartbeat that it had confirmed. Only this node counts in its row,
   * so what other nodes have written since cannot hide that. A missing row proves nothing after an
   * hour, when retention may have removed it.
   */
  public synchronized boolean hasLostHeartbeats(Sql sql) {
    return sql.first("SELECT beats FROM nodes WHERE id = ?", row -> row.number("beats") < beats, id)
        .orElseGet(() -> nanoTime() - lastBeatAt < Duration.ofHours(1).toNanos());
  }

  public UUID id() {
    return id;
  }

  /** The database's clock, by which all nodes go, without a round trip. It is never ahead. */
  public Instant now() {
    return clock.now();
  }

  /** Whether a recent heartbeat reached the database. */
  public boolean isAlive() {
    return trustedUntil - nanoTime.getAsLong() > 0;
  }

  public boolean hasPeers() {
    return hasPeers;
  }

  /** How often to look for other nodes' changes. On a lone node, that is only a safety net. */
  public Duration pollInterval() {
    return Duration.ofSeconds(hasPeers ? 1 : 10);
  }

  /** Tells the other nodes what this one runs: a fingerprint for each part of its configuration. */
  public void announce(Map<String, ?> parts) {
    // The hashes are too short to help anyone guess the secrets that went into them.
    Map<String, String> hashes = new TreeMap<>();
    parts.forEach(
        (part, print) ->
            hashes.put(part, Text.fingerprint(print.toString()).toString().substring(0, 6)));
    configuration = Json.of(hashes);
    beatSoon.run();
  }

  /** Asks for a job's lease. {@code onChange} runs when it is won or lost, and must not block. */
  public Lease lease(String job, Runnable onChange) {
    Lease lease = new Lease(this, job, onChange);
    leases.add(lease);
    beatSoon.run();
    return lease;
  }

  void withdraw(Lease lease) {
    leases.remove(lease);
    beatSoon.run();
  }

  List<Lease> leases() {
    return List.copyOf(leases);
  }

  Json configuration() {
    return configuration;
  }

  /** Sets what to run when the leases or the configuration call for an early heartbeat. */
  void onChange(Runnable beat) {
    beatSoon = beat;
  }

  synchronized long beats() {
    return beats;
  }

  long nanoTime() {
    return nanoTime.getAsLong();
  }

  /** Records a heartbeat that has committed, with the time at which it started and what it read. */
  synchronized void confirm(long startedAt, Instant databaseTime, boolean peers) {
    dropLeasesIfLapsed();
    clock.read(databaseTime, startedAt);
    hasPeers = peers;
    beats++;
    lastBeatAt = startedAt;
    trustedUntil = startedAt + TRUSTED_FOR.toNanos();
    // A timer tells the jobs when the leases lapse, because the next heartbeat may hang.
    lapse.cancel(false);
    lapse =
        LAPSES.schedule(this::dropLeasesIfLapsed, trustedUntil - nanoTime(), TimeUnit.NANOSECONDS);
  }

  synchronized void dropLeases() {
    lapse.cancel(false);
    trustedUntil = nanoTime();
    dropLeasesIfLapsed();
  }

  private synchronized void dropLeasesIfLapsed() {
    if (!isAlive()) {
      leases.forEach(lease -> lease.update(Lease.NOT_HELD));
    }
  }
}
