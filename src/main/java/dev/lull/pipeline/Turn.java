package dev.lull.pipeline;

import dev.lull.cluster.Node;
import dev.lull.coalesce.Policy;
import dev.lull.database.Sql;
import dev.lull.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * A transaction that holds the one lock under which windows change and events are appended.
 *
 * @param number rises by one with each turn of any node
 * @param now the database's clock, read once the lock was held
 * @param downtime all outages so far, added up
 * @param recovered whether this turn ended an outage
 */
record Turn(Sql sql, long number, Instant now, Duration downtime, boolean recovered) {

  /** Waits for the lock. The first turn after an outage moves the deadlines that it has to. */
  static Turn take(Sql sql, Node node) {
    return sql.one(
        "SELECT * FROM take_turn()",
        row -> {
          Duration downtime = Duration.of(row.number("downtime_micros"), ChronoUnit.MICROS);
          Turn turn = new Turn(sql, row.number("number"), row.instant("now"), downtime, false);
          Instant outageSince = row.instantOrNull("outage_since");
          return outageSince == null ? turn : turn.recover(outageSince, node);
        });
  }

  /** The same turn, dated ahead. It must not commit before then. */
  Turn aheadAt(Instant time) {
    return new Turn(sql, number, time, downtime, recovered);
  }

  /**
   * Windows on a value start afresh, so that senders can catch up before a stale value goes out.
   * Event-time windows get back the time that they had left. Deadlines only move later, so {@code
   * wake_at} can stay.
   */
  private Turn recover(Instant since, Node node) {
    Duration outage = Duration.between(since, now);
    sql.takeAsLongAsNeeded();
    sql.forEach(
        "SELECT id, settings FROM policies",
        row ->
            resume(row.integer("id"), Policy.fromJson(Json.trusted(row.text("settings"))), outage));
    sql.update(
        "UPDATE gateway SET downtime_micros = downtime_micros + ?",
        outage.dividedBy(ChronoUnit.MICROS.getDuration()));
    sql.update(
        "INSERT INTO nodes (id, configuration, seen_at, alive_until) VALUES (?, '{}', clock_timestamp(), clock_timestamp() + '5s') ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at, alive_until = excluded.alive_until",
        node.id());
    return new Turn(sql, number, now, downtime.plus(outage), true);
  }

  private void resume(int policyId, Policy policy, Duration outage) {
    if (policy.time() == Policy.TimeMode.EVENT) {
      sql.update(
          "UPDATE pending_events SET flush_at = flush_at + ?::interval WHERE policy_id = ?",
          outage.toString(),
          policyId);
    } else if (policy.value() != null) {
      Instant quietAt = now.plus(policy.window());
      sql.update(
          "UPDATE pending_events SET quiet_at = ?, flush_at = ?, cap_at = ?::timestamptz WHERE policy_id = ?",
          quietAt,
          quietAt,
          policy.maxWait() == null ? null : now.plus(policy.maxWait()),
          policyId);
    }
  }
}
