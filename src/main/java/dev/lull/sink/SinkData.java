package dev.lull.sink;

import dev.lull.engine.retention.DataOwner;
import dev.lull.engine.retention.Erasing;
import dev.lull.sink.delivery.queue.DeliveryRecords;
import dev.lull.support.database.Sql;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The sinks' part in retention and erasure. An event stays while it is owed or a dead letter. */
public final class SinkData implements DataOwner {

  private List<Integer> sinksAtLastScan = List.of();

  @Override
  public List<Rows> outdated(Duration retention) {
    return List.of(Rows.olderThan(Duration.ofDays(7), "pull_batches", "created_at"));
  }

  @Override
  public void erase(Sql sql, Erasing erasing) {
    DeliveryRecords.eraseAnswers(sql, erasing.changedEvents());
    erasing.count(
        "deliveries and dead letters", DeliveryRecords.erase(sql, erasing.deletedEvents()));
  }

  @Override
  public long readThrough(Sql sql) {
    return DeliveryRecords.floor(sql);
  }

  @Override
  public String doesNotNeedEvent() {
    return DeliveryRecords.NOT_HELD;
  }

  @Override
  public Optional<Long> firstFreed(Sql sql, long through, Instant since) {
    List<Integer> sinks = sql.list("SELECT id FROM sinks", row -> row.integer("id"));
    boolean oneWasDeleted = !sinks.containsAll(sinksAtLastScan);
    sinksAtLastScan = sinks;
    // A deleted sink leaves no record of the events that it held.
    return oneWasDeleted ? Optional.of(1L) : DeliveryRecords.firstFreed(sql, through, since);
  }

  @Override
  public void afterTrimming(Sql sql, long after, long through) {
    DeliveryRecords.trim(sql, after, through);
  }
}
