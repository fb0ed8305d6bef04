package dev.lull.source.postgres;

import dev.lull.source.fetch.FetchException;
import dev.lull.source.fetch.Progress;
import dev.lull.source.fetch.SlotStatus;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.replication.LogSequenceNumber;

/** Reports how much log a source's slot holds back, and notices when changes have been lost. */
final class SlotWatch {

  private final TablesFetcher source;
  private final Progress progress;
  private final SourceConnection database;

  SlotWatch(TablesFetcher source, Progress progress, SourceConnection database) {
    this.source = source;
    this.progress = progress;
    this.database = database;
  }

  /**
   * Stages the slot's status. Fails unless the slot can give every change after the cursor, or the
   * cursor has yet to {@linkplain #followDatabaseChange follow a change} of Lull's own database.
   */
  void verify(ReplicationCursor cursor) throws SQLException {
    LogSequenceNumber stored = cursor.position().lsn();
    String name = "the slot " + cursor.slot();
    ReplicationSlots.Slot slot = find(cursor);
    progress.reportSlot(
        new SlotStatus(
            cursor.slot(),
            ReplicationSlots.server(source.address),
            slot.retainedBytes(),
            Math.max(0, slot.endOfLog().asLong() - stored.asLong())));
    if (slot.isLost()) {
      throw gap(
          cursor,
          name
              + " is lost: the server has removed log that it needed, as it does past max_slot_wal_keep_size");
    }
    if (slot.confirmed().compareTo(stored) > 0
        && cursor.databaseChangedAt().equals(progress.databaseChangedAt())) {
      throw gap(
          cursor,
          "%s has been read up to %s, by another program or before Lull's own files were restored"
              .formatted(name, slot.confirmed().asString()));
    }
    if (slot.endOfLog().compareTo(stored) < 0) {
      throw gap(
          cursor,
          "the server's log has gone back to "
              + slot.endOfLog().asString()
              + ", as after a restore");
    }
    if (source.publication.oid(database) != cursor.publication()) {
      throw gap(cursor, "the publication " + source.publication.name() + " was dropped");
    }
  }

  /**
   * Moves a cursor to the server's present timeline. Fails if that branched off before the cursor,
   * since the points between the two now belong to other changes, which would be skipped.
   */
  ReplicationCursor followTimeline(
      ReplicationCursor cursor, long timeline, SourceConnection replication) throws SQLException {
    ReadPosition read = cursor.position();
    if (timeline == read.timeline()) {
      return cursor;
    }
    // Each line of a history has an earlier timeline, and the point where the log left it.
    String history =
        timeline < read.timeline()
            ? ""
            : replication.list("TIMELINE_HISTORY " + timeline, row -> row.getString(2)).get(0);
    Matcher left = Pattern.compile("(?m)^" + read.timeline() + "\t(\\S+)").matcher(history);
    if (!left.find() || !read.isWithin(LogSequenceNumber.valueOf(left.group(1)))) {
      throw gap(cursor, "Lull has read further than the log that a failover or a restore kept");
    }
    return cursor.at(read.on(timeline), cursor.storedAt());
  }

  /**
   * Moves a cursor that a failover or a restore of Lull's own database has set back up to its slot,
   * and warns of the gap. The changes in between were stored, so they are what that database lost.
   */
  ReplicationCursor followDatabaseChange(ReplicationCursor cursor) throws SQLException {
    Instant changedAt = progress.databaseChangedAt();
    if (changedAt.equals(cursor.databaseChangedAt())) {
      return cursor;
    }
    ReplicationSlots.Slot slot = find(cursor);
    if (slot.confirmed().compareTo(cursor.position().lsn()) <= 0) {
      return cursor.afterDatabaseChange(changedAt);
    }
    // A gateway on a restored copy must not take changes away from the original.
    if (slot.isActive()) {
      throw new FetchException(
          "Lull's own database has been set back, and something else still reads the slot "
              + cursor.slot(),
          "the source goes on once that stops; if this gateway is a copy of one that still runs, take the source out of its file");
    }
    progress.warn(
        "gap " + changedAt,
        describeGap(cursor, "a failover or a restore has set Lull's own database back")
            + ", up to LSN "
            + slot.confirmed().asString(),
        "the source has gone on from there; to release the present rows again, run \"lull source reset %s\" with start: snapshot"
            .formatted(source.name));
    return cursor
        .at(cursor.position().skipTo(slot.confirmed()), progress.now())
        .afterDatabaseChange(changedAt);
  }

  /** The advice for a gap. */
  String recovery() {
    String reset = "run \"lull source reset " + source.name + "\"";
    return source.start == TablesFetcher.Start.SNAPSHOT
        ? reset + ", which releases a snapshot of the present rows"
        : reset
            + " to go on from now; to release the present rows first, set start: snapshot and reload before that";
  }

  private ReplicationSlots.Slot find(ReplicationCursor cursor) throws SQLException {
    return new ReplicationSlots(database)
        .find(cursor.slot())
        .orElseThrow(
            () ->
                gap(
                    cursor,
                    "the slot %s is not at %s, as after a failover, a restore or a change of url"
                        .formatted(cursor.slot(), source.address)));
  }

  private FetchException gap(ReplicationCursor cursor, String cause) {
    progress.commit();
    return new FetchException(describeGap(cursor, cause), recovery());
  }

  private static String describeGap(ReplicationCursor cursor, String cause) {
    return "%s, so there is a gap: changes after %s (LSN %s) may be missing"
        .formatted(
            cause,
            cursor.storedAt().truncatedTo(ChronoUnit.SECONDS),
            cursor.position().lsn().asString());
  }
}
