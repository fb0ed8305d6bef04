package dev.lull.engine.history;

import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One thing that happened to an event, a window, or consecutive events with the same fate.
 *
 * @param fate waiting, released, folded, reverted, cancelled, repeat, late, dropped, rejected or
 *     quarantined; watching, fired or unwatched, of a watched key; or unknown, where the record is
 *     older than history or has been removed
 * @param detail the same in plain words
 * @param event the id of the event that was released for it
 * @param count how many events it stands for
 * @param since the first of them, if there were several or they were held
 * @param arrivals how many of the events that were asked for it accounts for. Each is in one item
 * @param window the id of the open window, while the fate is waiting
 * @param resent how often the event came again, where an event id was asked for
 */
public record HistoryItem(
    Instant at,
    String source,
    @Nullable String rule,
    String fate,
    String detail,
    @Nullable Instant flushAt,
    @Nullable Long event,
    long count,
    @Nullable Instant since,
    @Nullable Instant lastSeenAt,
    @Nullable String eventId,
    @Nullable String entityId,
    @Nullable String eventType,
    int resent,
    long arrivals,
    @Nullable UUID window) {

  /** An item with no released event and no window behind it. */
  static HistoryItem note(
      Instant at,
      String source,
      @Nullable String rule,
      String fate,
      String detail,
      long count,
      @Nullable Instant since) {
    return new HistoryItem(
        at, source, rule, fate, detail, null, null, count, since, null, null, null, null, 0, count,
        null);
  }

  /** This window's item, restated for some of the window's events. */
  HistoryItem forPart(String partsFate, String partsDetail, long events) {
    return new HistoryItem(
        at,
        source,
        rule,
        partsFate,
        partsDetail,
        flushAt,
        event,
        events,
        since,
        lastSeenAt,
        null,
        null,
        null,
        0,
        events,
        null);
  }

  HistoryItem into(@Nullable Long released) {
    return new HistoryItem(
        at,
        source,
        rule,
        fate,
        detail,
        flushAt,
        released,
        count,
        since,
        lastSeenAt,
        eventId,
        entityId,
        eventType,
        resent,
        arrivals,
        window);
  }

  HistoryItem ofEntity(String entity) {
    return new HistoryItem(
        at,
        source,
        rule,
        fate,
        detail,
        flushAt,
        event,
        count,
        since,
        lastSeenAt,
        eventId,
        entity,
        eventType,
        resent,
        arrivals,
        window);
  }

  HistoryItem ofEvent(String id, int resends) {
    String again =
        resends == 0
            ? ""
            : " It was sent again " + Wording.times(resends) + ", which changed nothing.";
    return new HistoryItem(
        at,
        source,
        rule,
        fate,
        detail + again,
        flushAt,
        event,
        count,
        since,
        lastSeenAt,
        id,
        entityId,
        eventType,
        resends,
        arrivals,
        window);
  }

  /** This item, as it accounts for some events that were asked for and that joined a window. */
  HistoryItem accountingFor(long events, int resends, @Nullable UUID joined) {
    return new HistoryItem(
        at,
        source,
        rule,
        fate,
        detail,
        flushAt,
        event,
        count,
        since,
        lastSeenAt,
        eventId,
        entityId,
        eventType,
        resends,
        events,
        fate.equals("waiting") ? joined : null);
  }
}
