package dev.lull.source.types;

import dev.lull.engine.retention.DataOwner;
import dev.lull.engine.retention.Erasing;
import dev.lull.source.fetch.FetchControl;
import dev.lull.source.http.Refusals;
import dev.lull.support.database.Sql;
import java.time.Duration;
import java.util.List;

/** The sources' part in retention and erasure: refused requests, and fetchers' snapshots. */
public final class SourceData implements DataOwner {

  private final Refusals refusals;

  public SourceData(Refusals refusals) {
    this.refusals = refusals;
  }

  @Override
  public List<Rows> outdated(Duration retention) {
    return List.of(Rows.olderThan(retention, "refused_requests", "at"));
  }

  @Override
  public void beforeErasing() {
    refusals.write();
  }

  @Override
  public void erase(Sql sql, Erasing erasing) {
    erasing
        .entity()
        .ifPresent(
            entity ->
                erasing.count("snapshots", FetchControl.erase(sql, erasing.source(), entity)));
    erasing.count("bodies of refused requests", Refusals.clearBodies(sql, erasing.source()));
  }
}
