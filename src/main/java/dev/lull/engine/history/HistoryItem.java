package dev.lull.engine.history;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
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

  private static final Comparator<HistoryItem> OLDEST_FIRST =
      // An open window or a watched key sorts last, since it will end after all the rest.
      Comparator.comparing(
              (HistoryItem item) -> List.of("waiting", "watching", "fired").contains(item.fate))
          .thenComparing(HistoryItem::at)
          // Within one transaction, releases sort before what was dropped or held.
          .thenComparingLong(
              item -> item.fate.equals("released") ? requireNonNull(item.event) : Long.MAX_VALUE);

  /** Begins an item, which stands for one event unless it is given other counts. */
  static Builder of(Instant at, String source, @Nullable String rule) {
    return new Builder(at, source, rule);
  }

  /** The latest of these items, oldest first. */
  static List<HistoryItem> latest(List<HistoryItem> items, int limit) {
    return items.stream().sorted(OLDEST_FIRST).skip(Math.max(0, items.size() - limit)).toList();
  }

  /** This item, with one more sentence in its detail. */
  public HistoryItem adding(String sentence) {
    return toBuilder().fate(fate, detail + " " + sentence).build();
  }

  /** This window's item, restated for some of the window's events. */
  HistoryItem forPart(long events) {
    Builder part =
        toBuilder().count(events).arrivals(events).eventId(null).entityId(null).eventType(null);
    if (fate.equals("released")) {
      part.fate("folded", Wording.folded(this));
    }
    return part.build();
  }

  /** This item, as it accounts for some events that were asked for and that joined a window. */
  HistoryItem accountingFor(long events, @Nullable UUID joined) {
    return toBuilder().arrivals(events).window(fate.equals("waiting") ? joined : null).build();
  }

  Builder toBuilder() {
    return of(at, source, rule)
        .fate(fate, detail)
        .flushAt(flushAt)
        .event(event)
        .count(count)
        .since(since)
        .lastSeenAt(lastSeenAt)
        .eventId(eventId)
        .entityId(entityId)
        .eventType(eventType)
        .resent(resent)
        .arrivals(arrivals)
        .window(window);
  }

  static final class Builder {

    private final Instant at;
    private final String source;
    private final @Nullable String rule;
    private String fate = "unknown";
    private String detail = "";
    private @Nullable Instant flushAt;
    private @Nullable Long event;
    private long count = 1;
    private @Nullable Instant since;
    private @Nullable Instant lastSeenAt;
    private @Nullable String eventId;
    private @Nullable String entityId;
    private @Nullable String eventType;
    private int resent;
    private long arrivals = 1;
    private @Nullable UUID window;

    private Builder(Instant at, String source, @Nullable String rule) {
      this.at = at;
      this.source = source;
      this.rule = rule;
    }

    Builder fate(String fate, String detail) {
      this.fate = fate;
      this.detail = detail;
      return this;
    }

    Builder flushAt(@Nullable Instant flushAt) {
      this.flushAt = flushAt;
      return this;
    }

    Builder event(@Nullable Long event) {
      this.event = event;
      return this;
    }

    Builder count(long count) {
      this.count = count;
      return this;
    }

    Builder since(@Nullable Instant since) {
      this.since = since;
      return this;
    }

    Builder lastSeenAt(@Nullable Instant lastSeenAt) {
      this.lastSeenAt = lastSeenAt;
      return this;
    }

    Builder eventId(@Nullable String eventId) {
      this.eventId = eventId;
      return this;
    }

    Builder entityId(@Nullable String entityId) {
      this.entityId = entityId;
      return this;
    }

    Builder eventType(@Nullable String eventType) {
      this.eventType = eventType;
      return this;
    }

    Builder resent(int resent) {
      this.resent = resent;
      return this;
    }

    Builder arrivals(long arrivals) {
      this.arrivals = arrivals;
      return this;
    }

    Builder window(@Nullable UUID window) {
      this.window = window;
      return this;
    }

    HistoryItem build() {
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
          resent,
          arrivals,
          window);
    }
  }
}
