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

/** This process among those that share the database. Its heartbeat keeps its leases its own. */
public final class Node {

  /** With no heartbeat for this long a node is gone, and with no node there is an outage. */
  static final Duration LIFETIME = Duration.ofSeconds(5);

  /** Short of the lifetime, so that a node ends its jobs before another may take them. */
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
   * For a node that is known to be alone, so that it need not wait for a killed one to time out.
   */
  public static void expireOthers(Sql sql) {
    sql.update("UPDATE nodes SET alive_until = seen_at");
  }

  /**
   * Gives up this node's leases, and returns a node that has only its id. The other nodes see no
   * stop and no start, so its filters stay in force.
   */
  public synchronized Node successor() {
    distrust();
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

  /** How often to look for what this node was not told of. Alone, that is only a safety net. */
  public Duration pollInterval() {
    return Duration.ofSeconds(hasPeers ? 1 : 10);
  }

  /** Tells the other nodes what this one runs: a fingerprint for each part of its configuration. */
  public void announce(Map<String, ?> parts) {
    // Short enough to be of no use in guessing the secrets that went into it.
    Map<String, String> hashes = new TreeMap<>();
    parts.forEach(
        (part, print) ->
            hashes.put(part, Text.fingerprint(print.toString()).toString().substring(0, 6)));
    configuration = Json.of(hashes);
    beatSoon.run();
  }

  /** Bids for a job. {@code onChange} runs, and must return at once, when it is won or lost. */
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

  void onNews(Runnable beat) {
    beatSoon = beat;
  }

  synchronized long beats() {
    return beats;
  }

  long nanoTime() {
    return nanoTime.getAsLong();
  }

  /** Notes a heartbeat that started at that time, and what it read. */
  synchronized void confirm(long startedAt, Instant databaseTime, boolean peers) {
    dropLeasesIfLapsed();
    clock.read(databaseTime, startedAt);
    hasPeers = peers;
    beats++;
    lastBeatAt = startedAt;
    trustedUntil = startedAt + TRUSTED_FOR.toNanos();
    // The next beat may hang, so it cannot be the one to tell the jobs.
    lapse.cancel(false);
    lapse =
        LAPSES.schedule(this::dropLeasesIfLapsed, trustedUntil - nanoTime(), TimeUnit.NANOSECONDS);
  }

  synchronized void distrust() {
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
