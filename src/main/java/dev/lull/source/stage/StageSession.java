package dev.lull.source.stage;

import dev.lull.engine.history.EventColumns;
import dev.lull.engine.history.LogEntry;
import dev.lull.engine.history.StageLinks;
import dev.lull.engine.watch.WatchEventOrigins;
import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.rules.watch.Notice;
import dev.lull.source.fetch.Fetcher;
import dev.lull.source.fetch.Next;
import dev.lull.source.fetch.OwnRecords;
import dev.lull.source.fetch.Progress;
import dev.lull.support.concurrent.Throttle;
import dev.lull.support.text.Text;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Reads the event log after a stage's cursor, and commits what it takes together with the cursor.
 */
final class StageSession implements Fetcher.Session {

  private static final int PAGE_EVENTS = 5000;
  private static final int PAGE_CHARS = 2 << 20;
  private static final Duration IDLE = Duration.ofSeconds(1);
  private static final Set<String> WATCH_CAUSES =
      Stream.of(Notice.Cause.values()).map(Text::word).collect(Collectors.toSet());

  private final Stage stage;
  private final Progress progress;
  private final OwnRecords records;

  /** A cursor that has only passed other sources' events is stored now and then. */
  private final Throttle storingIdleCursor = new Throttle(IDLE);

  private long cursor;
  private long storedCursor;
  private Instant lastArrival = Instant.EPOCH;

  StageSession(Stage stage, Progress progress) {
    this.stage = stage;
    this.progress = progress;
    this.records = progress.ownRecords();
    this.cursor = records.database().transaction(sql -> StageCursors.open(sql, stage));
    this.storedCursor = cursor;
    // An erasure on another node ends a session, and may not have reached this node's cache yet.
    records.log().forgetRecent();
  }

  @Override
  public Next step() throws InterruptedException {
    if (records.awaitEventAfter(cursor, IDLE)) {
      takePage();
    }
    if (cursor != storedCursor && storingIdleCursor.allows()) {
      storeCursor();
    }
    return Next.LISTEN;
  }

  private void takePage() {
    long head = records.log().head();
    List<LogEntry> page = records.log().after(cursor, PAGE_EVENTS, PAGE_CHARS);
    List<LogEntry> wanted =
        page.stream().filter(entry -> stage.from.contains(entry.envelope().source())).toList();
    if (!wanted.isEmpty()) {
      progress.reserveMemory(wanted.stream().mapToLong(LogEntry::size).sum(), wanted.size());
      Set<StageLinks.Link> links = new HashSet<>();
      Map<String, String> origins = originsOf(wanted);
      for (LogEntry entry : wanted) {
        whole(entry).ifPresent(released -> take(released, origins, links));
        cursor = entry.id();
        // A map may make far more of a page than was reserved for it.
        if (progress.isFull()) {
          break;
        }
      }
      progress.commitWith(batch -> StageLinks.record(batch, links));
      storeCursor();
    } else {
      cursor = page.isEmpty() ? head : page.get(page.size() - 1).id();
    }
  }

  /** A watch's event is named for its key, and may carry the data of another entity. */
  private Map<String, String> originsOf(List<LogEntry> page) {
    List<String> ofWatches =
        page.stream()
            .map(LogEntry::envelope)
            .filter(released -> WATCH_CAUSES.contains(released.closedBy()))
            .map(released -> released.event().id())
            .toList();
    return ofWatches.isEmpty()
        ? Map.of()
        : records.database().transaction(sql -> WatchEventOrigins.of(sql, ofWatches));
  }

  private void take(Envelope released, Map<String, String> origins, Set<StageLinks.Link> links) {
    Event event = released.event();
    List<String> entities =
        Stream.of(event.entityId(), origins.get(event.id())).filter(Objects::nonNull).toList();
    for (Incoming incoming : stage.eventsOf(released, progress::check)) {
      // Events of one commit share their time, and the windows that they open must close in order.
      lastArrival = Times.later(released.createdAt(), lastArrival.plus(1, ChronoUnit.MICROS));
      progress.emit(incoming.releasedAt(lastArrival));
      String mapped = incoming.event().entityId();
      for (String entity : entities) {
        if (mapped != null && !mapped.equals(entity)) {
          links.add(new StageLinks.Link(released.source(), entity, stage.name, mapped));
        }
      }
    }
  }

  /** Empty if a large event has been erased since the page was read. */
  private Optional<Envelope> whole(LogEntry entry) {
    return entry.whole()
        ? Optional.of(entry.envelope())
        : records
            .database()
            .transaction(
                sql ->
                    sql.first(
                        "SELECT * FROM events WHERE id = ?", EventColumns::envelope, entry.id()));
  }

  private void storeCursor() {
    long through = cursor;
    progress.commitWith(batch -> StageCursors.move(batch, stage.name, through));
    storedCursor = through;
  }
}
