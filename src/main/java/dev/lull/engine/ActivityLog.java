package dev.lull.engine;

import dev.lull.engine.metrics.RuleCounts;
import dev.lull.engine.metrics.RuleCounts.Flow;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Database;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Events in and out of each rule over time, kept in the database so that all nodes add up. */
final class ActivityLog {

  private static final Duration FLUSH_EVERY = Duration.ofSeconds(2);

  private Map<RuleCounts.RuleName, Flow> unsaved = new HashMap<>();

  synchronized void record(RuleCounts counts) {
    counts.forEach((name, flow) -> unsaved.merge(name, flow, Flow::plus));
  }

  /** The figures only feed a chart, so a failed write is not repeated. */
  Duration flushOnce(Database database) {
    Map<RuleCounts.RuleName, Flow> flows;
    synchronized (this) {
      flows = unsaved;
      unsaved = new HashMap<>();
    }
    if (!flows.isEmpty()) {
      database.run(
          sql ->
              sql.update(
                  "INSERT INTO activity SELECT now(), * FROM unnest(?, ?, ?, ?, ?)",
                  Columns.of(flows.entrySet())
                      .text(flow -> flow.getKey().source())
                      .text(flow -> flow.getKey().rule())
                      .number(flow -> flow.getValue().received())
                      .number(flow -> flow.getValue().released())
                      .number(flow -> flow.getValue().rejected())));
    }
    return FLUSH_EVERY;
  }
}
