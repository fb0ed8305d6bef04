package dev.lull.source.stage;

import static java.util.Objects.requireNonNullElse;

import dev.lull.engine.history.EventColumns;
import dev.lull.engine.history.LogEntry;
import dev.lull.engine.history.StageLinks;
import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.Incoming;
import dev.lull.source.fetch.Fetcher;
import dev.lull.source.fetch.Next;
import dev.lull.source.fetch.OwnRecords;
import dev.lull.source.fetch.Progress;
import dev.lull.support.concurrent.Throttle;
import dev.lull.support.database.Columns;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Reads the event log after a stage's cursor, and commits what it takes together with the cursor.
 */
final class StageSession implements Fetcher.Session {

  private static final int PAGE_EVENTS = 5000;
  private static final int PAGE_CHARS = 2 << 20;
  private static final Duration IDLE = Duration.ofSeconds(1);

  private final Stage stage;
  private final Progress progress;
  private final OwnRecords records;

  /** A cursor that has only passed other sources' events is stored now and then. */
  private final Throttle storingIdleCursor = new Throttle(IDLE);

  private long cursor;
  private long storedCursor;
  private Instant lastRelease = Instant.EPOCH;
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
      Map<Long, Instant> dueTimes = dueTimesOf(wanted);
      for (LogEntry entry : wanted) {
        Instant at = dueTimes.getOrDefault(entry.id(), entry.envelope().createdAt());
        whole(entry).ifPresent(released -> take(released, at, links));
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

  /** When an earlier stage would have released each of its events, had it not lagged. */
  private Map<Long, Instant> dueTimesOf(List<LogEntry> page) {
    List<Long> ofRules =
        page.stream().filter(entry -> entry.envelope().rule() != null).map(LogEntry::id).toList();
    Map<Long, Instant> times = new HashMap<>();
    if (!ofRules.isEmpty()) {
      records
          .database()
          .run(
              sql ->
                  sql.forEach(
                      "SELECT id, due_at FROM events WHERE id = ANY (?) AND due_at IS NOT NULL",
                      row -> times.put(row.number("id"), row.instant("due_at")),
                      Columns.ofNumbers(ofRules)));
    }
    return times;
  }

  private void take(Envelope released, Instant at, Set<StageLinks.Link> links) {
    // An erasure finds a copy by its entity alone, unless a rule, a watch or the map came between.
    boolean needsRecord = released.rule() != null || !stage.keepsEntities();
    String entity = requireNonNullElse(released.event().entityId(), "");
    for (Incoming incoming : stage.eventsOf(released, progress::check)) {
      Incoming copy = incoming.releasedAt(arrival(at));
      progress.emit(needsRecord ? copy.copyOf(released.id()) : copy);
      String mapped = copy.event().entityId();
      if (mapped != null && !stage.keepsEntities()) {
        links.add(new StageLinks.Link(released.source(), entity, stage.name, mapped));
      }
    }
  }

  /** Events of one commit share their time, and the windows that they open must close in order. */
  private Instant arrival(Instant release) {
    lastArrival =
        release.isBefore(lastRelease)
            ? release
            : Times.later(release, lastArrival.plus(1, ChronoUnit.MICROS));
    lastRelease = release;
    return lastArrival;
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
