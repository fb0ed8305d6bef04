package dev.lull.delivery;

import dev.lull.database.Columns;
import dev.lull.database.Sql;
import java.time.Instant;
import java.util.Collection;
import java.util.List;

/** Finds what a pushing sink should send next. */
final class DueReader {

  private static final int READ_CHARS = 4 << 20;

  private static final String DUE =
      Sql.upToSize(
          READ_CHARS,
          Delivery.SELECT
              + """
              WHERE d.sink_id = ? AND d.due_at <= ? AND (d.due_at, d.event) > (?, ?) AND d.event <> ALL (?)
              ORDER BY d.due_at, d.event LIMIT ?
              """);

  private static final String BEHIND =
      Sql.upToSize(
          READ_CHARS,
          Delivery.SELECT
              + """
              WHERE d.ctid = ANY (ARRAY(
                SELECT behind.ctid FROM unnest(?) AS lanes (id), LATERAL (
                  SELECT ctid, event FROM deliveries
                  WHERE lane = lanes.id AND sink_id + 0 = ? AND due_at IS NULL
                  ORDER BY event LIMIT ?) behind
                ORDER BY event LIMIT ?))
              ORDER BY d.event
              """);

  private DueReader() {}

  /** A place in the order of due time and event. What falls due later always comes after it. */
  record Position(Instant dueAt, long event) {
    static final Position START = new Position(Instant.EPOCH, 0);
  }

  /** The first events of lanes, in the order in which they fell due. */
  static List<Delivery> due(
      DeliveryQueue ledger, Position after, Collection<Long> except, int limit) {
    return ledger.sql.list(
        DUE,
        Delivery::read,
        ledger.sinkId,
        ledger.now,
        after.dueAt,
        after.event,
        Columns.ofNumbers(except),
        limit);
  }

  /** The events that wait behind these, leaving no gap in any lane. */
  static List<Delivery> behind(DeliveryQueue ledger, List<Delivery> heads, int limit) {
    return ledger.sql.list(
        BEHIND,
        Delivery::read,
        Columns.of(heads).number(Delivery::lane),
        ledger.sinkId,
        limit,
        limit);
  }

  /**
   * One event to try a failing sink with. Probes alternate between the newest untried event and the
   * longest waiting one, so that neither a run of bad events nor a stream of new ones hides the
   * rest.
   */
  static List<Delivery> probe(DeliveryQueue ledger, int number) {
    String heads = Delivery.SELECT + "WHERE d.sink_id = ? AND d.due_at IS NOT NULL AND ";
    List<Delivery> newest =
        number % 2 == 0
            ? List.of()
            : ledger.sql.list(
                heads + "attempts = 0 ORDER BY d.due_at DESC, d.event DESC LIMIT 1",
                Delivery::read,
                ledger.sinkId);
    return newest.isEmpty()
        ? ledger.sql.list(
            heads + "(not_before > ?) IS NOT TRUE ORDER BY d.due_at, d.event LIMIT 1",
            Delivery::read,
            ledger.sinkId,
            ledger.now)
        : newest;
  }

  static Instant nextRetry(DeliveryQueue ledger) {
    return ledger
        .sql
        .first(
            "SELECT due_at FROM deliveries WHERE sink_id = ? AND due_at > ? ORDER BY due_at LIMIT 1",
            row -> row.instant("due_at"),
            ledger.sinkId,
            ledger.now)
        .orElse(Instant.MAX);
  }
}
