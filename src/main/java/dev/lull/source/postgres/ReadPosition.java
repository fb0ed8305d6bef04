package dev.lull.source.postgres;

import dev.lull.support.json.Json;
import org.postgresql.replication.LogSequenceNumber;

/**
 * How far the log has been read. The server sends whole transactions only, so one that is too large
 * for one commit is sent again after a failure, and its first changes are then skipped.
 *
 * @param timeline the branch of the log that it is on. Each failover begins a new one
 * @param lsn all transactions that committed before this point have been read
 * @param partLsn the commit of the last transaction of which any change has been read
 * @param partChanges how many changes of that transaction have been read
 */
record ReadPosition(
    long timeline, LogSequenceNumber lsn, LogSequenceNumber partLsn, long partChanges) {

  static ReadPosition at(long timeline, LogSequenceNumber lsn) {
    return new ReadPosition(timeline, lsn, LogSequenceNumber.INVALID_LSN, 0);
  }

  static ReadPosition read(Json stored) {
    return new ReadPosition(
        stored.at("timeline").asLong(),
        LogSequenceNumber.valueOf(stored.at("lsn").asText()),
        LogSequenceNumber.valueOf(stored.at("part_lsn").asText()),
        stored.at("part_changes").asLong());
  }

  ReadPosition on(long laterTimeline) {
    return new ReadPosition(laterTimeline, lsn, partLsn, partChanges);
  }

  ReadPosition skipTo(LogSequenceNumber later) {
    return new ReadPosition(timeline, later, partLsn, partChanges);
  }

  /** Whether nothing has been read from this point of the log on. */
  boolean isWithin(LogSequenceNumber end) {
    return lsn.compareTo(end) <= 0 && partLsn.compareTo(end) < 0;
  }

  Json toJson() {
    return Json.object(
        "timeline",
        timeline,
        "lsn",
        lsn.asString(),
        "part_lsn",
        partLsn.asString(),
        "part_changes",
        partChanges);
  }
}
