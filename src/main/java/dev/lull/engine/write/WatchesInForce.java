package dev.lull.engine.write;

import dev.lull.engine.cluster.Node;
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

  /**
   * Puts watches in force for the sources that are this node's. Only at a start or a reload does it
   * drop those of sources that have left the file, and that no other live node has.
   */
  static void update(Sql sql, Map<String, SourceRules> configured, Node node, boolean isNewFile) {
    record Stored(String source, @Nullable String text, boolean isReadable) {}
    List<Stored> rows =
        sql.list(
            "SELECT name, watches, rules_version FROM sources WHERE rules_node = ? OR "
                + (isNewFile ? RulesInForce.ABANDONED : "false"),
            row ->
                new Stored(
                    row.text("name"),
                    row.textOrNull("watches"),
                    row.integer("rules_version") <= Catalog.RULES_VERSION),
            node.id());
    for (Stored row : rows) {
      SourceRules source = configured.get(row.source);
      List<Watch> watches = source == null ? List.of() : source.watches();
      if ((source != null || isNewFile) && !Objects.equals(row.text, text(watches))) {
        List<Watch> former =
            row.text != null && row.isReadable
                ? WatchReader.restore(row.source, row.text)
                : List.of();
        replace(sql, row.source, former, watches, node.now());
      }
    }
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
