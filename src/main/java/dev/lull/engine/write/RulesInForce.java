package dev.lull.engine.write;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lull.engine.cluster.Node;
import dev.lull.engine.window.Catalog;
import dev.lull.engine.window.WriteTransaction;
import dev.lull.rules.coalesce.Rule;
import dev.lull.rules.coalesce.RuleReader;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.rules.watch.WatchReader;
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
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one version of each source's rules that all nodes apply. A node puts its own in force when it
 * starts or reloads, and again once the node that replaced them is gone, as after a rollback.
 */
public final class RulesInForce {

  /** How long the promoter may need to close the last window from before an edit. */
  private static final Duration PROMOTION_SLACK = Duration.ofMinutes(1);

  /** A condition that the node which stored a source's rules is gone. */
  static final String ABANDONED =
      "NOT EXISTS (SELECT FROM nodes WHERE id = rules_node AND alive_until > gateway_now())";

  private static final String COLUMNS =
      "*, (1e6 * extract(epoch FROM dedupe_window))::bigint AS dedupe_micros";

  private final Database database;
  private final Node node;
  private final Runnable onErasure;
  private Map<String, SourceRules> own = Map.of();
  private boolean isConfigured;
  private volatile Map<String, Version> inForce = Map.of();
  private volatile @Nullable Catalog catalog;

  private volatile boolean needUpgrade;

  /** A source's rules. Until {@code editedUntil}, windows from before its last edit may be open. */
  private record Version(
      String stored,
      @Nullable String storedWatches,
      SourceRules rules,
      SourceRules whileEdited,
      Instant editedUntil) {}

  public RulesInForce(Database database, Node node, Runnable onErasure) {
    this.onErasure = onErasure;
    this.database = database;
    this.node = node;
  }

  /** Whether a newer release has put rules in force that this node cannot read. */
  public boolean needUpgrade() {
    return needUpgrade;
  }

  /** The catalog of the latest epoch that this node knows of. */
  public Catalog catalog() {
    if (needUpgrade) {
      throw Catalog.upgradeNeeded("the rules in force");
    }
    return requireNonNull(catalog);
  }

  /** The rules of a source that this node has, or once had. */
  public SourceRules of(String source, Instant now) {
    Version version = requireNonNull(inForce.get(source), source);
    return now.isBefore(version.editedUntil) ? version.whileEdited : version.rules;
  }

  public synchronized void configure(Collection<SourceRules> sources) {
    Map<String, SourceRules> next = new HashMap<>();
    sources.forEach(source -> next.put(source.name(), source));
    update(next, true);
    own = next;
    isConfigured = true;
  }

  /** Reads the rules and the catalog again, which a node must do in each new cache epoch. */
  public synchronized void refresh() {
    update(own, false);
  }

  /** Notices a new cache epoch, and takes over or ends the sources of nodes that are gone. */
  public synchronized Duration watchOnce() {
    StatementBatch batch = new StatementBatch();
    Supplier<List<Boolean>> changed =
        batch.list(
            "SELECT FROM sources, gateway WHERE cache_epoch <> ? OR ((name = ANY (?) OR left_at IS NULL) AND %s) LIMIT 1"
                .formatted(ABANDONED),
            row -> true,
            requireNonNull(catalog).epoch(),
            names(own.values()));
    database.send(batch);
    if (!changed.get().isEmpty()) {
      refresh();
    }
    return Duration.ofSeconds(1);
  }

  /**
   * Stores rules and watches, and reads everything back. At a start or a reload that is done for
   * all the sources, and otherwise only for those of nodes that are gone.
   */
  private void update(Map<String, SourceRules> sources, boolean isNewFile) {
    Map<String, Version> versions = new HashMap<>();
    Catalog fresh =
        database.transaction(
            sql -> {
              WriteTransaction.lock(sql);
              putInForce(sql, takeOver(sql, sources, isNewFile ? "true" : ABANDONED));
              WatchesInForce.update(sql, sources, node);
              if (isNewFile || isConfigured) {
                WatchesInForce.endOthers(sql, sources.keySet(), own.keySet(), node);
              }
              versions.putAll(read(sql, sources));
              return new Catalog(sql);
            });
    // The rules come first, so that a transaction with the new catalog has them. A transaction with
    // the old catalog cannot commit.
    inForce = versions;
    Catalog former = catalog;
    if (former == null || former.epoch() != fresh.epoch()) {
      catalog = fresh;
    }
    needUpgrade = false;
    if (former != null && former.erasures() != fresh.erasures()) {
      onErasure.run();
    }
  }

  /** Marks the sources as this node's, and returns those whose stored rules differ from its own. */
  private List<SourceRules> takeOver(Sql sql, Map<String, SourceRules> sources, String condition) {
    // Only a new name may draw an id, or each start would use some up.
    sql.update(
        "INSERT INTO sources (name, dedupe_window) SELECT name, '0' FROM unnest(?) AS name WHERE name NOT IN (SELECT name FROM sources)",
        names(sources.values()));
    List<SourceRules> edited = new ArrayList<>();
    sql.forEach(
        "UPDATE sources SET rules_node = ? WHERE name = ANY (?) AND %s RETURNING %s"
            .formatted(condition, COLUMNS),
        row -> {
          SourceRules source = requireNonNull(sources.get(row.text("name")));
          if (!isStoredIn(row, source) || !dedupeWindow(row).equals(source.dedupeWindow())) {
            edited.add(source);
          }
        },
        node.id(),
        names(sources.values()));
    return edited;
  }

  private Map<String, Version> read(Sql sql, Map<String, SourceRules> sources) {
    Map<String, Version> versions = new HashMap<>();
    sql.forEach(
        "SELECT " + COLUMNS + " FROM sources WHERE name = ANY (?)",
        row -> versions.put(row.text("name"), version(row)),
        Columns.of(Stream.concat(sources.keySet().stream(), inForce.keySet().stream()).toList())
            .text(name -> name));
    return versions;
  }

  private static void putInForce(Sql sql, List<SourceRules> edited) {
    if (edited.isEmpty()) {
      return;
    }
    StatementBatch batch = new StatementBatch();
    edited.stream()
        .flatMap(source -> source.rules().stream())
        .map(Rule::policy)
        .distinct()
        .forEach(policy -> Catalog.addPolicy(batch, policy));
    batch.update(
        """
        WITH last AS MATERIALIZED (
          SELECT source, max(flush_at + coalesce((settings::json ->> 'longest_wait')::interval, '0')) AS flush_at
          FROM (SELECT source, policy_id, max(flush_at) AS flush_at FROM pending_events GROUP BY 1, 2) windows
          JOIN policies ON policies.id = policy_id GROUP BY source)
        UPDATE sources s SET rules = u.rules, rules_version = ?, dedupe_window = u.dedupe_window::interval,
          edited_at = gateway_now(),
          edited_until = CASE WHEN (SELECT sum(change) FROM tallies WHERE counted = 'pending_events' AND subject = s.name) > 0
                         THEN (SELECT greatest(flush_at, gateway_now()) FROM last WHERE source = s.name) END
        FROM unnest(?, ?, ?) AS u (name, rules, dedupe_window) WHERE s.name = u.name
        """,
        Catalog.RULES_VERSION,
        names(edited)
            .text(source -> RuleReader.store(source.rules()))
            .text(source -> source.dedupeWindow().toString()));
    sql.takeAsLongAsNeeded();
    sql.send(batch);
    Catalog.startEpoch(sql);
  }

  private Version version(Row row) {
    String name = row.text("name");
    String stored = row.text("rules");
    String watches = row.textOrNull("watches");
    Version known = inForce.get(name);

    if (row.integer("rules_version") > Catalog.RULES_VERSION) {
      needUpgrade = true;
      throw Catalog.upgradeNeeded("the rules of source \"" + name + "\"");
    }
    SourceRules rules =
        new SourceRules(
            name,
            dedupeWindow(row),
            known != null && known.stored.equals(stored)
                ? known.rules.rules()
                : RuleReader.restore(name, stored),
            known != null && Objects.equals(known.storedWatches, watches)
                ? known.rules.watches()
                : WatchReader.restore(name, requireNonNullElse(watches, "[]")));
    Instant until = row.instantOrNull("edited_until");
    return new Version(
        stored,
        watches,
        rules,
        rules.edited(row.instantOrNull("edited_at")),
        until == null ? Instant.MIN : until.plus(PROMOTION_SLACK));
  }

  /** Compares texts, since this release may refuse to read the rules that it is replacing. */
  private static boolean isStoredIn(Row row, SourceRules source) {
    return row.integer("rules_version") <= Catalog.RULES_VERSION
        && RuleReader.store(source.rules()).equals(row.textOrNull("rules"));
  }

  private static Duration dedupeWindow(Row row) {
    return Duration.of(row.number("dedupe_micros"), ChronoUnit.MICROS);
  }

  private static Columns<SourceRules> names(Collection<SourceRules> sources) {
    return Columns.of(sources).text(SourceRules::name);
  }
}
