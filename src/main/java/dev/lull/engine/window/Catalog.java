package dev.lull.engine.window;

import static java.util.Objects.requireNonNull;

import dev.lull.engine.watch.Outages;
import dev.lull.rules.coalesce.Policy;
import dev.lull.rules.watch.Watch;
import dev.lull.rules.watch.WatchKey;
import dev.lull.rules.watch.WatchReader;
import dev.lull.support.database.DatabaseException;
import dev.lull.support.database.Row;
import dev.lull.support.database.Sql;
import dev.lull.support.database.StatementBatch;
import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * What a node caches for one <i>cache epoch</i>: the small tables that every transaction uses, and
 * the keys. A change that no row's version can show, such as an edit of the rules, an erasure or an
 * outage, starts a new epoch. A transaction commits only in the epoch in which it was planned.
 */
public final class Catalog {

  /**
   * The version of stored rules and policies that this release writes. Raise it whenever they gain
   * a setting that an older release would refuse or misread.
   */
  public static final int RULES_VERSION = 3;

  private final Gateway gateway;
  private final Map<String, Integer> sourceIds = new HashMap<>();
  private final Map<Policy, Integer> policyIds = new HashMap<>();
  private final Map<Integer, Policy> policies = new HashMap<>();

  private final Set<Integer> newerPolicies = new HashSet<>();
  private final Map<String, List<Watch>> watches = new HashMap<>();
  private final Set<String> newerSources = new HashSet<>();
  private final Set<String> stages = new HashSet<>();
  private final Outages outages;
  private final KeyCache<StoredKey> keys = new KeyCache<>();
  private final KeyCache<StoredWatch> watchedKeys = new KeyCache<>();

  private record Gateway(long epoch, long erasures, Duration downtime) {}

  /** Reads the tables. The caller holds the write lock. */
  public Catalog(Sql sql) {
    StatementBatch batch = new StatementBatch();
    Supplier<List<Gateway>> found =
        batch.list(
            "SELECT * FROM gateway",
            row ->
                new Gateway(
                    row.number("cache_epoch"),
                    row.number("erasures"),
                    Duration.of(row.number("downtime_micros"), ChronoUnit.MICROS)));
    batch.forEach("SELECT id, name, rules_version, watches FROM sources", this::readSource);
    batch.forEach("SELECT id, version, settings FROM policies", this::readPolicy);
    batch.forEach(
        "SELECT name FROM stages WHERE cursor IS NOT NULL", row -> stages.add(row.text("name")));
    sql.send(batch);
    policies.forEach((id, policy) -> policyIds.put(policy, id));
    this.gateway = found.get().get(0);
    this.outages = new Outages(sql);
  }

  /** Makes every node drop what it has cached. Call it under the write lock. */
  public static void startEpoch(Sql sql) {
    sql.update("UPDATE gateway SET cache_epoch = cache_epoch + 1");
  }

  /** Starts an epoch in which nodes also drop the events that they have in memory. */
  public static void noteErasure(Sql sql) {
    sql.update("UPDATE gateway SET cache_epoch = cache_epoch + 1, erasures = erasures + 1");
  }

  public static void addPolicy(StatementBatch batch, Policy policy) {
    String settings = policy.toJson().toString();
    batch.update(
        "INSERT INTO policies (hash, version, settings) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
        Text.fingerprint(settings),
        RULES_VERSION,
        settings);
  }

  public static DatabaseException upgradeNeeded(String what) {
    return new DatabaseException(
        "a newer release of Lull has stored " + what + ", so this node must be upgraded");
  }

  public long epoch() {
    return gateway.epoch;
  }

  public KeyCache<StoredKey> keys() {
    return keys;
  }

  public KeyCache<StoredWatch> watchedKeys() {
    return watchedKeys;
  }

  /** The watch in force that a key belongs to, even if this node does not have its source. */
  public Optional<Watch> watch(WatchKey key) {
    if (newerSources.contains(key.source())) {
      throw upgradeNeeded("a watch");
    }
    return watches.getOrDefault(key.source(), List.of()).stream()
        .filter(watch -> watch.name().equals(key.watch()))
        .findFirst();
  }

  Stream<Watch> watches() {
    return watches.values().stream().flatMap(List::stream);
  }

  boolean hasWatches() {
    return !watches.isEmpty();
  }

  public Outages outages() {
    return outages;
  }

  public long erasures() {
    return gateway.erasures;
  }

  public int sourceId(String name) {
    return requireNonNull(sourceIds.get(name), name);
  }

  boolean isStage(String source) {
    return stages.contains(source);
  }

  /** The total length of all outages so far. */
  Duration downtime() {
    return gateway.downtime;
  }

  int policyId(Policy policy) {
    return requireNonNull(policyIds.get(policy));
  }

  Map<Integer, Policy> policies() {
    return policies;
  }

  Policy policy(int id) {
    Policy policy = policies.get(id);
    if (policy == null) {
      // A policy that this catalog has never heard of was added in a later epoch.
      throw newerPolicies.contains(id)
          ? upgradeNeeded("an open window")
          : new WriteTransaction.NeedsLock();
    }
    return policy;
  }

  private void readSource(Row row) {
    String name = row.text("name");
    String stored = row.textOrNull("watches");
    sourceIds.put(name, row.integer("id"));
    if (row.integer("rules_version") > RULES_VERSION) {
      newerSources.add(name);
    } else if (stored != null) {
      watches.put(name, WatchReader.restore(name, stored));
    }
  }

  /** A newer release's policy stands in the way only of the windows that use it. */
  private void readPolicy(Row row) {
    int id = row.integer("id");
    if (row.integer("version") > RULES_VERSION) {
      newerPolicies.add(id);
    } else {
      policies.put(id, Policy.fromJson(Json.trusted(row.text("settings"))));
    }
  }
}
