package dev.lull.delivery;

import dev.lull.database.Database;
import dev.lull.database.Row;
import dev.lull.database.Sql;
import dev.lull.event.Envelope;
import dev.lull.history.EventColumns;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Finds new events that nothing holds back, with one statement and no lock, so that a sink with
 * little to do can send them before it queues them. They stay past its cursor until it has.
 */
final class Lookahead {

  // Between two rounds it reads well under a page of the follower, so one round queues it all.
  static final int MAX_EVENTS = 32;
  private static final int MAX_CHARS = 1 << 20;

  private static final String NEW_EVENTS =
      Sql.upToSize(
          MAX_CHARS,
          """
          SELECT e.*, e.lane # ? AS sink_lane, clock_timestamp() AS now,
                 EXISTS (SELECT FROM deliveries WHERE lane = e.lane # ? AND sink_id + 0 = s.id OFFSET 0) AS waits
          FROM sinks s,
               LATERAL (SELECT * FROM events WHERE id > greatest(s.cursor, ?) ORDER BY id LIMIT ?) e
          WHERE s.id = ? AND s.epoch = ? AND s.filter = ? AND NOT s.paused
          """);

  private final Database database;
  private final int sinkId;
  private final Filter filter;
  private final Expiry expiry;

  // What has been read since the last round.
  private final Set<Long> lanes = new HashSet<>();
  private long lastId;
  private int count;
  private long size;
  private boolean leftSome;

  Lookahead(Database database, int sinkId, Filter filter, Expiry expiry) {
    this.database = database;
    this.sinkId = sinkId;
    this.filter = filter;
    this.expiry = expiry;
  }

  void startOver() {
    lanes.clear();
    lastId = 0;
    count = 0;
    size = 0;
    leftSome = false;
  }

  /**
   * Reads on, unless the sink was paused or has passed to another holder or filter. Returns false
   * if there may be events that it did not hand over, and then it must start over.
   */
  boolean read(long epoch, Consumer<Delivery> send) {
    // Each event is handed over as it is read, so that none waits for the transaction to end.
    long salt = Follower.laneSalt(sinkId, 0);
    database.run(
        sql ->
            sql.forEach(
                NEW_EVENTS,
                row -> offer(row, send),
                salt,
                salt,
                lastId,
                MAX_EVENTS - count,
                sinkId,
                epoch,
                filter.toString()));
    return !leftSome && count < MAX_EVENTS && size < MAX_CHARS;
  }

  private void offer(Row row, Consumer<Delivery> send) {
    Envelope envelope = EventColumns.envelope(row);
    Long lane = row.numberOrNull("sink_lane");
    lastId = envelope.id();
    count++;
    size += row.number("size");
    if (!filter.surelyTakes(envelope)) {
      return;
    }
    if ((lane != null && !lanes.add(lane))
        || row.flag("waits")
        || expiry.hasExpired(envelope.event().type(), envelope.createdAt(), row.instant("now"))) {
      leftSome = true;
    } else {
      send.accept(new Delivery(envelope, lane, 0, null, null, envelope.createdAt()));
    }
  }
}
