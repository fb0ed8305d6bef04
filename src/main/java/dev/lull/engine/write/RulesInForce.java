package dev.lull.engine.write;

import static java.util.Objects.requireNonNull;

import dev.lull.engine.cluster.Node;
import dev.lull.engine.window.Catalog;
import dev.lull.engine.window.WriteTransaction;
import dev.lull.rules.coalesce.Rule;
import dev.lull.rules.coalesce.RuleReader;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Database;
import dev.lull.support.database.Row;
import dev.lull.support.database.Sql;
import dev.lull.support.database.StatementBatch;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one version of each source's rules that all nodes apply. A node puts its own in force when it
 * starts or reloads, and again once the node that replaced them is gone, as after a rollback.
 */
public final class RulesInForce {

  /** Time for the promoter to get to the last window from before an edit. */
  private static final Duration PROMOTION_SLACK = Duration.ofMinutes(1);

  private static final String ABANDONED =
      "NOT EXISTS (SELECT FROM nodes WHERE id = rules_node AND alive_until > gateway_now())";

  private final Database database;
  private final Node node;
  private final Runnable onErasure;
  private Map<String, SourceRules> own = Map.of();
  private volatile Map<String, Version> inForce = Map.of();
  private volatile @Nullable Catalog catalog;

  private record Version(
      String stored, SourceRules rules, SourceRules whileEdited, Instant editedUntil) {}

  public RulesInForce(Database database, Node node, Runnable onErasure) {
    this.onErasure = onErasure;
    this.database = database;
    this.node = node;
  }

  public Catalog catalog() {
    return requireNonNull(catalog);
  }

  /** Of a source that this node has, or once had. */
  public SourceRules of(String source, Instant now) {
    Version version = requireNonNull(inForce.get(source), source);
    return now.isBefore(version.editedUntil) ? version.whileEdited : version.rules;
  }

  public synchronized void configure(Collection<SourceRules> sources) {
    Map<String, SourceRules> next = new HashMap<>();
    sources.forEach(source -> next.put(source.name(), source));
    update(next, "true");
    own = next;
  }

  /** Reads what is in force, as a turn must once another era has begun. */
  public synchronized void refresh() {
    update(own, ABANDONED);
  }

  /** Notices a new era, and takes over from nodes that are gone. */
  public synchronized Duration watchOnce() {
    boolean mayDiffer =
        node.hasPeers()
            || own.values().stream()
                .anyMatch(source -> differs(source, inForce.get(source.name())));
    if (mayDiffer
        && database.transaction(
                sql ->
                    sql.number(
                        "SELECT count(*) FROM sources, gateway WHERE era <> ? OR (name = ANY (?) AND "
                            + ABANDONED
                            + ")",
                        catalog().era(),
                        names(own.values())))
            > 0) {
      refresh();
    }
    return Duration.ofSeconds(1);
  }

  /** Puts those of these sources in force whose row meets a condition, and reads all back. */
  private void update(Map<String, SourceRules> sources, String condition) {
    Map<String, Version> read = new HashMap<>();
    Catalog fresh =
        database.transaction(
            sql -> {
              WriteTransaction.lock(sql);
              // Only a new name may draw an id, or each start would use some up.
              sql.update(
                  "INSERT INTO sources (name, dedupe_window) SELECT name, '0' FROM unnest(?) AS name WHERE name NOT IN (SELECT name FROM sources)",
                  names(sources.values()));
              List<SourceRules> edited = new ArrayList<>();
              sql.forEach(
                  "UPDATE sources SET rules_node = ? WHERE name = ANY (?) AND "
                      + condition
                      + " RETURNING *, "
                      + "(1e6 * extract(epoch FROM dedupe_window))::bigint AS dedupe_micros",
                  row -> {
                    SourceRules source = requireNonNull(sources.get(row.text("name")));
                    if (differs(source, row.textOrNull("rules") == null ? null : version(row))) {
                      edited.add(source);
                    }
                  },
                  node.id(),
                  names(sources.values()));
              putInForce(sql, edited);
              sql.forEach(
                  "SELECT *, (1e6 * extract(epoch FROM dedupe_window))::bigint AS dedupe_micros FROM sources WHERE name = ANY (?)",
                  row -> read.put(row.text("name"), version(row)),
                  Columns.of(
                          Stream.concat(sources.keySet().stream(), inForce.keySet().stream())
                              .toList())
                      .text(name -> name));
              return new Catalog(sql);
            });
    // In this order, a turn with the new catalog has the new rules; one with the old cannot commit.
    inForce = read;
    Catalog former = catalog;
    catalog = fresh;
    if (former != null && former.erasures() != fresh.erasures()) {
      onErasure.run();
    }
  }

  private static void putInForce(Sql sql, List<SourceRules> edited) {
    if (edited.isEmpty()) {
      return;
    }
    StatementBatch trip = new StatementBatch();
    edited.stream()
        .flatMap(source -> source.rules().stream())
        .map(Rule::policy)
        .distinct()
        .forEach(policy -> Catalog.addPolicy(trip, policy));
    trip.update(
        """
        WITH last AS MATERIALIZED (SELECT source, max(flush_at) AS flush_at FROM pending_events GROUP BY source)
        UPDATE sources s SET rules = u.rules, dedupe_window = u.dedupe_window::interval, edited_at = gateway_now(),
          edited_until = CASE WHEN (SELECT sum(change) FROM tallies WHERE counted = 'pending_events' AND subject = s.name) > 0
                         THEN (SELECT greatest(flush_at, gateway_now()) FROM last WHERE source = s.name) END
        FROM unnest(?, ?, ?) AS u (name, rules, dedupe_window) WHERE s.name = u.name
        """,
        names(edited)
            .text(source -> RuleReader.store(source.rules()))
            .text(source -> source.dedupeWindow().toString()));
    sql.takeAsLongAsNeeded();
    sql.send(trip);
    Catalog.startEra(sql);
  }

  private Version version(Row row) {
    String name = row.text("name");
    String stored = row.text("rules");
    Version known = inForce.get(name);
    SourceRules rules =
        new SourceRules(
            name,
            Duration.of(row.number("dedupe_micros"), ChronoUnit.MICROS),
            known != null && known.stored.equals(stored)
                ? known.rules.rules()
                : RuleReader.restore(name, stored));
    Instant until = row.instantOrNull("edited_until");
    return new Version(
        stored,
        rules,
        rules.edited(row.instantOrNull("edited_at")),
        until == null ? Instant.MIN : until.plus(PROMOTION_SLACK));
  }

  private static boolean differs(SourceRules source, @Nullable Version version) {
    return version == null
        || !version.stored.equals(RuleReader.store(source.rules()))
        || !version.rules.dedupeWindow().equals(source.dedupeWindow());
  }

  private static Columns<SourceRules> names(Collection<SourceRules> sources) {
    return Columns.of(sources).text(SourceRules::name);
  }
}
