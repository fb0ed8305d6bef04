package dev.lull.engine.write;

import static java.util.Objects.requireNonNull;

import dev.lull.engine.cluster.Node;
import dev.lull.engine.watch.Outages;
import dev.lull.engine.watch.ParkedKeys;
import dev.lull.engine.watch.WatchedKeys;
import dev.lull.engine.window.Catalog;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.rules.watch.Watch;
import dev.lull.rules.watch.WatchReader;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Sql;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Stores the watches of a node's sources, and adds and drops the keys that an edit implies. */
final class WatchesInForce {

  private WatchesInForce() {}

  /** The text of {@code sources.watches}. */
  private static @Nullable String text(List<Watch> watches) {
    return watches.isEmpty() ? null : WatchReader.store(watches);
  }

  /** Puts watches in force for those of the configured sources that are this node's. */
  static void update(Sql sql, Map<String, SourceRules> configured, Node node) {
    record Stored(String source, @Nullable String text, boolean isReadable, boolean hadLeft) {}
    List<Stored> rows =
        sql.list(
            "SELECT name, watches, rules_version, left_at FROM sources WHERE rules_node = ? AND name = ANY (?)",
            row ->
                new Stored(
                    row.text("name"),
                    row.textOrNull("watches"),
                    row.integer("rules_version") <= Catalog.RULES_VERSION,
                    row.instantOrNull("left_at") != null),
            node.id(),
            Columns.of(configured.keySet()).text(name -> name));
    for (Stored row : rows) {
      List<Watch> watches = requireNonNull(configured.get(row.source)).watches();
      if (row.hadLeft) {
        takeBack(sql, row.source);
      }
      if (row.hadLeft || !Objects.equals(row.text, text(watches))) {
        List<Watch> former =
            row.text != null && row.isReadable
                ? WatchReader.restore(row.source, row.text)
                : List.of();
        replace(sql, row.source, former, watches, node.now());
      }
    }
  }

  /**
   * Gives up this node's sources that are no longer configured, and ends the watches of those that
   * no live node has. Their keys are dropped if the node has seen them leave its file, and parked
   * otherwise.
   *
   * @param former the sources that this node had until now
   */
  static void endOthers(Sql sql, Set<String> configured, Set<String> former, Node node) {
    sql.update(
        "UPDATE sources SET rules_node = NULL WHERE rules_node = ? AND name <> ALL (?)",
        node.id(),
        Columns.of(configured).text(name -> name));
    List<String> left =
        sql.list(
            """
            UPDATE sources SET left_at = gateway_now() WHERE left_at IS NULL AND name <> ALL (?) AND %s AND NOT EXISTS (
              SELECT FROM nodes WHERE id <> ? AND alive_until > gateway_now() AND configuration -> ('sources.' || name) IS NOT NULL)
            RETURNING name
            """
                .formatted(RulesInForce.ABANDONED),
            row -> row.text("name"),
            Columns.of(configured).text(name -> name),
            node.id());
    for (String source : left) {
      sql.takeAsLongAsNeeded();
      if (!former.contains(source)) {
        ParkedKeys.copyFrom(sql, source);
      }
      replace(sql, source, List.of(), List.of(), node.now());
    }
  }

  /** To the keys of a source that returns, its absence was an outage. */
  private static void takeBack(Sql sql, String source) {
    sql.takeAsLongAsNeeded();
    if (ParkedKeys.restore(sql, source) > 0) {
      Outages.recordReturn(sql, source);
    }
    sql.update("UPDATE sources SET left_at = NULL WHERE name = ?", source);
  }

  private static void replace(
      Sql sql, String source, List<Watch> former, List<Watch> watches, Instant now) {
    sql.takeAsLongAsNeeded();
    sql.update(
        "UPDATE sources SET watches = ?, rules_version = greatest(rules_version, ?) WHERE name = ?",
        text(watches),
        Catalog.RULES_VERSION,
        source);
    Set<String> names = watches.stream().map(Watch::name).collect(Collectors.toSet());
    for (WatchedKeys.Count count : WatchedKeys.counts(sql)) {
      if (count.source().equals(source) && !names.contains(count.watch())) {
        sql.number(WatchedKeys.deleting("source = ? AND watch = ?"), source, count.watch());
      }
    }
    for (Watch watch : watches) {
      Set<String> expected =
          former.stream()
              .filter(other -> other.name().equals(watch.name()))
              .findFirst()
              .map(Watch::expect)
              .orElse(Set.of());
      editExpected(sql, watch, expected, now);
    }
    Catalog.startEpoch(sql);
  }

  /** A key that leaves {@code expect} is dropped only if it has never reported. */
  private static void editExpected(Sql sql, Watch watch, Set<String> before, Instant now) {
    List<String> added = watch.expect().stream().filter(key -> !before.contains(key)).toList();
    if (!added.isEmpty()) {
      WatchedKeys.expect(sql, watch, added, now);
    }
    List<String> removed = before.stream().filter(key -> !watch.expect().contains(key)).toList();
    sql.number(
        WatchedKeys.deleting("id = ANY (?) AND data IS NULL"),
        Columns.of(removed).uuid(key -> watch.keyFor(key).id()));
  }
}
