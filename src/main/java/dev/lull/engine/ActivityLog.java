package dev.lull.engine;

import dev.lull.engine.metrics.RuleCounts;
import dev.lull.engine.metrics.RuleCounts.Totals;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Database;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Records each rule's events in and out over time, in the database, so that all nodes add up. */
final class ActivityLog {

  private static final Duration FLUSH_EVERY = Duration.ofSeconds(2);

  private Map<RuleCounts.RuleName, Totals> unsaved = new HashMap<>();

  synchronized void record(RuleCounts counts) {
    counts.forEach((name, totals) -> unsaved.merge(name, totals, Totals::plus));
  }

  /** The figures only feed a chart, so a failed write is not repeated. */
  Duration flushOnce(Database database) {
    Map<RuleCounts.RuleName, Totals> saving;
    synchronized (this) {
      saving = unsaved;
      unsaved = new HashMap<>();
    }
    if (!saving.isEmpty()) {
      database.run(
          sql ->
              sql.update(
                  "INSERT INTO activity SELECT now(), * FROM unnest(?, ?, ?, ?, ?, ?, ?)",
                  Columns.of(saving.entrySet())
                      .text(rule -> rule.getKey().source())
                      .text(rule -> rule.getKey().rule())
                      .number(rule -> rule.getValue().received())
                      .number(rule -> rule.getValue().released())
                      .number(rule -> rule.getValue().rejected())
                      .number(rule -> rule.getValue().closedIn())
                      .number(rule -> rule.getValue().closedOut())));
    }
    return FLUSH_EVERY;
  }
}
