package dev.lull.engine.audit;

import dev.lull.engine.retention.DataOwner;
import java.time.Duration;
import java.util.List;

/** The audit trail's part in retention. It holds no entity, so an erasure leaves it as it is. */
public final class AuditTrail implements DataOwner {

  /** This is a little over a year, so that a yearly review finds all of its year. */
  private static final Duration KEPT_AT_LEAST = Duration.ofDays(400);

  @Override
  public List<Rows> outdated(Duration retention) {
    Duration kept = retention.compareTo(KEPT_AT_LEAST) > 0 ? retention : KEPT_AT_LEAST;
    return List.of(Rows.olderThan(kept, "audit", "at"));
  }
}
