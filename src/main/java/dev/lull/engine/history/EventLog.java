package dev.lull.engine.history;

import dev.lull.rules.event.Envelope;
import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.concurrent.Throttle;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Database;
import dev.lull.support.database.Sql;
import dev.lull.support.database.StatementBatch;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** The {@code events} table. Ids become visible in order, so a reader needs only a cursor. */
public final class EventLog {

  private static final String HEAD =
      "SELECT greatest((SELECT max(id) FROM events), trimmed_through) AS id FROM gateway";
  private static final Duration POLL_ALONE = Duration.ofSeconds(1);
  private static final Duration POLL_WITH_PEERS = Duration.ofMillis(20);

  private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
  private final Database database;
  private final LogTail tail = new LogTail(MemoryBudget.process().cacheLimit());
  private final AtomicLong head = new AtomicLong();
  private final Throttle ageing = new Throttle(Duration.ofSeconds(2));

  /** The head when the cache was last aged. Events up to it are dropped the next time. */
  private long aged;

  public EventLog(Database database) {
    this.database = database;
    refresh();
  }

  /** A table that has an {@code event} column, with each row's event beside it as {@code e}. */
  public static String joinedTo(String table) {
    return table + ", LATERAL (SELECT * FROM events WHERE id = event OFFSET 0) e";
  }

  /** The highest id so far, even if retention has removed its event. */
  public static long head(Sql sql) {
    return sql.number(HEAD);
  }

  /** Adds a listener that runs when there may be new events. It must not block. */
  public void onAppend(Runnable listener) {
    listeners.add(listener);
  }

  /**
   * Adds the insert of events to a batch that holds the write lock for appending. After the commit,
   * pass this node's log to the returned consumer, so that the sinks need not read the events back.
   */
  public static Consumer<EventLog> append(
      StatementBatch batch, ToIntFunction<String> sourceIds, List<Release> releases) {
    List<@Nullable Long> lanes = new ArrayList<>();
    Columns<Release> columns =
        Columns.of(releases)
            .number(
                release -> {
                  lanes.add(release.lane());
                  return lanes.get(lanes.size() - 1);
                })
            .number(release -> (long) release.event().size())
            .number(release -> (long) sourceIds.applyAsInt(release.source()))
            .text(Release::source)
            .text(release -> release.origin() == null ? null : release.origin().rule())
            .text(release -> release.origin() == null ? null : release.origin().closedBy())
            .uuid(release -> release.origin() == null ? null : release.origin().window())
            .number(release -> release.origin() == null ? null : release.origin().count())
            .instant(release -> release.origin() == null ? null : release.origin().openedAt())
            .instant(release -> release.origin() == null ? null : release.origin().dueAt())
            .number(release -> release.isMerged() ? Long.valueOf(1) : null)
            .number(release -> release.isCollected() ? Long.valueOf(1) : null)
            .number(release -> release.endsEntity() ? Long.valueOf(1) : null);
    record Added(long previous, long first, Instant at) {}
    // Under the lock nobody else draws an id, so the new ids are consecutive.
    Supplier<List<Added>> added =
        batch.list(
            """
            WITH added AS (
              INSERT INTO events (
                created_at, lane, size, source_id, source, rule, closed_by, window_id, window_count, opened_at, due_at,
                merged, collected, ends_entity, event_type, entity_id, event_id, occurred_at, data, meta)
              SELECT (SELECT gateway_now()), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?),
                     unnest(?), unnest(?), unnest(?), unnest(?) = 1, unnest(?) = 1, unnest(?) = 1,
                     unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?)
              RETURNING id, created_at)
            SELECT (%s) AS previous, min(id) AS first, min(created_at) AS at FROM added
            """
                .formatted(HEAD),
            row -> new Added(row.number("previous"), row.number("first"), row.instant("at")),
            EventColumns.add(columns, Release::event));
    return log -> {
      Added ids = added.get().get(0);
      List<Envelope> envelopes = new ArrayList<>(releases.size());
      for (Release release : releases) {
        int index = envelopes.size();
        envelopes.add(
            release.envelope(
                ids.first + index,
                sourceIds.applyAsInt(release.source()),
                ids.at,
                lanes.get(index)));
      }
      log.appended(ids.previous, envelopes);
    };
  }

  /** The highest id that this node knows of. */
  public long head() {
    return head.get();
  }

  /** Asks the table for the highest id, which another node may have raised. */
  public long refresh() {
    StatementBatch batch = new StatementBatch();
    Supplier<List<Long>> found = batch.list(HEAD, row -> row.number("id"));
    database.send(batch);
    advanceHead(found.get().get(0));
    return head();
  }

  /**
   * The events after a cursor, at least one if there is any. Recent ones are cached for all
   * readers.
   */
  public List<LogEntry> after(long cursor, int maxRows, int maxChars) {
    List<LogEntry> recent = tail.after(cursor, maxRows, maxChars);
    if (!recent.isEmpty()) {
      return recent;
    }
    StatementBatch batch = new StatementBatch();
    Supplier<List<LogEntry>> page =
        batch.list(
            Sql.upToSize(
                maxChars,
                "SELECT " + LogEntry.COLUMNS + " FROM events WHERE id > ? ORDER BY id LIMIT ?"),
            LogEntry::read,
            cursor,
            maxRows);
    database.send(batch);
    tail.add(cursor, page.get());
    return page.get();
  }

  /** An event, if it is still in the cache of recent events. */
  public Optional<Envelope> recent(long id) {
    return tail.find(id);
  }

  /** Caches events that this node has just committed. They follow the id {@code previous}. */
  private void appended(long previous, List<Envelope> envelopes) {
    tail.add(previous, envelopes.stream().map(LogEntry::of).toList());
    advanceHead(envelopes.get(envelopes.size() - 1).id());
  }

  /** Empties the cache of recent events, after stored events have been changed or removed. */
  public void forgetRecent() {
    tail.forgetThrough(refresh());
  }

  /**
   * Notices what other nodes release, and commits whose answer was lost. It polls, because LISTEN
   * does not pass through a pooler.
   */
  public Duration watchOnce(boolean hasPeers) {
    refresh();
    if (ageing.allows()) {
      tail.forgetThrough(Math.min(aged, head()));
      aged = head();
    }
    return hasPeers ? POLL_WITH_PEERS : POLL_ALONE;
  }

  private void advanceHead(long id) {
    if (head.getAndAccumulate(id, Math::max) < id) {
      listeners.forEach(Runnable::run);
    }
  }
}
