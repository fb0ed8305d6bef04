package dev.lull.delivery;

import dev.lull.database.Columns;
import dev.lull.database.Row;
import dev.lull.database.Sql;
import dev.lull.history.EventColumns;
import dev.lull.history.EventLog;
import dev.lull.text.InvalidInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads on in the event log, and in any replay, and queues what the sink's filter takes. */
final class Follower {

  private static final int PAGE_ROWS = 2000;
  private static final int PAGE_CHARS = 4 << 20;

  /** Spreads ids over all bits, to give each sink and each replay lanes of its own. */
  private static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;

  private final Filter filter;
  private final String newEvents;
  private final String deadEvents;

  private record Replay(long id, long cursor, long through, boolean onlyDead) {}

  /** {@code error} is why the filter's {@code when} failed. */
  private record Judged(long event, @Nullable Long lane, boolean taken, @Nullable String error) {}

  Follower(Filter filter) {
    this.filter = filter;
    this.newEvents = page("", "FROM events e WHERE id > ? AND id <= ? ORDER BY id");
    this.deadEvents =
        page(
            ", attempts",
            "FROM "
                + EventLog.joinedTo("dead_letters")
                + " WHERE event > ? AND event <= ? AND sink_id = ? ORDER BY event");
  }

  /** Takes one page of each, and returns whether there is more. */
  boolean follow(DeliveryQueue ledger) {
    if (ledger.cursor() < ledger.lastEventId) {
      List<Judged> page =
          ledger.sql.list(newEvents, this::judge, ledger.cursor(), ledger.lastEventId);
      queue(ledger, page, 0);
      ledger.moveCursor(page.isEmpty() ? ledger.lastEventId : last(page));
    }
    if (ledger.replaying) {
      // The shortest first, so that one retried dead letter does not wait behind a long replay.
      ledger
          .sql
          .first(
              "SELECT * FROM replays WHERE sink_id = ? ORDER BY through - cursor LIMIT 1",
              row ->
                  new Replay(
                      row.number("id"),
                      row.number("cursor"),
                      row.number("through"),
                      row.flag("only_dead")),
              ledger.sinkId)
          .ifPresent(replay -> replay(ledger, replay));
    }
    return ledger.cursor() < ledger.lastEventId || ledger.replaying;
  }

  /**
   * What an event's lane is mixed with, to give that of its delivery. Live events have replay 0.
   */
  static long laneSalt(int sinkId, long replayId) {
    return (replayId << Integer.SIZE | sinkId) * GOLDEN_RATIO;
  }

  private void replay(DeliveryQueue ledger, Replay replay) {
    Sql sql = ledger.sql;
    List<Judged> page =
        replay.onlyDead
            ? sql.list(deadEvents, this::judgeDead, replay.cursor, replay.through, ledger.sinkId)
            : sql.list(newEvents, this::judge, replay.cursor, replay.through);
    if (page.isEmpty()) {
      sql.update("DELETE FROM replays WHERE id = ?", replay.id);
      return;
    }
    Object[] range = {ledger.sinkId, replay.cursor, last(page)};
    Set<Long> stillOwed =
        Set.copyOf(
            sql.list(
                "SELECT event FROM deliveries WHERE sink_id = ? AND event > ? AND event <= ?",
                row -> row.number("event"),
                range));
    List<Judged> again = page.stream().filter(judged -> !stillOwed.contains(judged.event)).toList();
    // A dead letter that a replay's filter passes over stays one.
    Columns<Judged> reopened =
        Columns.of(
                again.stream()
                    .filter(judged -> replay.onlyDead || judged.taken || judged.error != null)
                    .toList())
            .number(Judged::event);
    sql.update(
        "DELETE FROM dead_letters WHERE " + DeliveryQueue.isAmong("dead_letters"),
        reopened,
        ledger.sinkId);
    sql.update(
        "DELETE FROM skipped_deliveries WHERE sink_id = ? AND event = ANY (?)",
        ledger.sinkId,
        reopened);
    queue(ledger, again, replay.id);
    sql.update("UPDATE replays SET cursor = ? WHERE id = ?", last(page), replay.id);
  }

  /** A replay keeps its own events in order, and neither waits for nor holds back live ones. */
  private static void queue(DeliveryQueue ledger, List<Judged> page, long replayId) {
    long salt = laneSalt(ledger.sinkId, replayId);
    List<DeliveryQueue.Entry> entries = new ArrayList<>();
    List<DeliveryQueue.Dead> dead = new ArrayList<>();
    for (Judged judged : page) {
      if (judged.error != null) {
        dead.add(new DeliveryQueue.Dead(judged.event, 0, judged.error));
      } else if (judged.taken) {
        entries.add(
            new DeliveryQueue.Entry(judged.event, judged.lane == null ? null : judged.lane ^ salt));
      }
    }
    ledger.enqueue(entries, replayId != 0);
    ledger.bury(dead);
  }

  /** One that was ever attempted is owed, whatever the filter has become since. */
  private Judged judgeDead(Row row) {
    return row.number("attempts") > 0
        ? new Judged(row.number("id"), row.numberOrNull("lane"), true, null)
        : judge(row);
  }

  private Judged judge(Row row) {
    try {
      boolean taken =
          filter.when() == null
              ? filter.mayTake(row.text("source"), row.text("event_type"))
              : filter.takes(EventColumns.envelope(row));
      return new Judged(row.number("id"), row.numberOrNull("lane"), taken, null);
    } catch (InvalidInputException e) {
      return new Judged(row.number("id"), null, false, "when: " + e.getMessage());
    }
  }

  /** Payloads are read only if {@code when} needs them. */
  private String page(String moreColumns, String rows) {
    String rest = moreColumns + " " + rows + " LIMIT " + PAGE_ROWS;
    return filter.when() == null
        ? "SELECT id, lane, source, event_type" + rest
        : Sql.upToSize(PAGE_CHARS, "SELECT e.*" + rest);
  }

  private static long last(List<Judged> page) {
    return page.get(page.size() - 1).event;
  }
}
