package dev.lull.engine.window;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.coalesce.Policy;
import dev.lull.support.database.Sql;
import dev.lull.support.database.StatementBatch;
import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The small tables that every turn goes by, as of one era. Whatever changes them starts a new era,
 * and a turn commits only in the era that it was worked out in.
 */
public final class Catalog {

  private final Gateway gateway;
  private final Map<String, Integer> sourceIds = new HashMap<>();
  private final Map<Policy, Integer> policyIds = new HashMap<>();
  private final Map<Integer, Policy> policies = new HashMap<>();

  private record Gateway(long era, long erasures, Duration downtime) {}

  /** Reads them, under the turn lock. */
  public Catalog(Sql sql) {
    StatementBatch trip = new StatementBatch();
    Supplier<List<Gateway>> found =
        trip.list(
            "SELECT * FROM gateway",
            row ->
                new Gateway(
                    row.number("era"),
                    row.number("erasures"),
                    Duration.of(row.number("downtime_micros"), ChronoUnit.MICROS)));
    trip.forEach(
        "SELECT id, name FROM sources", row -> sourceIds.put(row.text("name"), row.integer("id")));
    trip.forEach(
        "SELECT id, settings FROM policies",
        row ->
            policies.put(row.integer("id"), Policy.fromJson(Json.trusted(row.text("settings")))));
    sql.send(trip);
    policies.forEach((id, policy) -> policyIds.put(policy, id));
    this.gateway = found.get().get(0);
  }

  /** Makes every node drop what it has cached. Call it under the turn lock. */
  public static void startEra(Sql sql) {
    sql.update("UPDATE gateway SET era = era + 1");
  }

  /** Also makes them drop the events that they have in memory. */
  public static void noteErasure(Sql sql) {
    sql.update("UPDATE gateway SET era = era + 1, erasures = erasures + 1");
  }

  public static void addPolicy(StatementBatch trip, Policy policy) {
    String settings = policy.toJson().toString();
    trip.update(
        "INSERT INTO policies (hash, settings) VALUES (?, ?) ON CONFLICT DO NOTHING",
        Text.fingerprint(settings),
        settings);
  }

  public long era() {
    return gateway.era;
  }

  public long erasures() {
    return gateway.erasures;
  }

  public int sourceId(String name) {
    return requireNonNull(sourceIds.get(name), name);
  }

  /** All outages so far, added up. */
  Duration downtime() {
    return gateway.downtime;
  }

  int policyId(Policy policy) {
    return requireNonNull(policyIds.get(policy));
  }

  Policy policy(int id) {
    Policy policy = policies.get(id);
    if (policy == null) {
      throw new WriteTransaction.NeedsLock();
    }
    return policy;
  }
}
