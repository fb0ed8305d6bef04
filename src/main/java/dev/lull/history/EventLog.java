package dev.lull.history;

import dev.lull.cluster.Node;
import dev.lull.database.Columns;
import dev.lull.database.Database;
import dev.lull.database.Sql;
import dev.lull.event.Event;
import dev.lull.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** The {@code events} table. Ids become visible in order, so a reader needs only a cursor. */
public final class EventLog {

  private static final long ALONE = -1;
  private static final Duration POLL_ALONE = Duration.ofSeconds(1);
  private static final Duration POLL_WITH_PEERS = Duration.ofMillis(20);

  private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
  private long lastSeenHead = ALONE;

  /** {@code laneKey} is what the event must stay in order with, if anything. */
  public record Release(String source, @Nullable String laneKey, Event event) {

    @Nullable Long lane() {
      return laneKey == null ? null : Text.fingerprint(source, laneKey).getMostSignificantBits();
    }
  }

  /** A table that has an {@code event} column, with each row's event beside it as {@code e}. */
  public static String joinedTo(String table) {
    return table + ", LATERAL (SELECT * FROM events WHERE id = event OFFSET 0) e";
  }

  /** The highest id so far, even if retention has removed its event. */
  public static long head(Sql sql) {
    return sql.number(
        "SELECT greatest((SELECT max(id) FROM events), trimmed_through) FROM gateway");
  }

  /** The highest id that was released before a time. Times rise with ids, so it bisects them. */
  public static long lastBefore(Sql sql, Instant time) {
    long low = 0;
    long high = head(sql);
    while (low < high) {
      long middle = (low + high + 1) >>> 1;
      boolean before =
          sql.first(
                  "SELECT created_at FROM events WHERE id >= ? ORDER BY id LIMIT 1",
                  row -> row.instant("created_at").isBefore(time),
                  middle)
              .orElse(false);
      if (before) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  /** The listener runs, and must return at once, when there may be new events or peers. */
  public void onAppend(Runnable listener) {
    listeners.add(listener);
  }

  public static void append(
      Sql sql, Instant now, ToIntFunction<String> sourceIds, List<Release> releases) {
    if (releases.isEmpty()) {
      return;
    }
    sql.update(
        """
            INSERT INTO events (
              created_at, lane, size, source_id, source, event_type, entity_id, event_id, occurred_at, data, meta)
            SELECT ?, unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?),
                   unnest(?), unnest(?), unnest(?), unnest(?)
            """,
        now,
        EventColumns.add(
            Columns.of(releases)
                .number(Release::lane)
                .number(release -> (long) release.event.size())
                .number(release -> (long) sourceIds.applyAsInt(release.source))
                .text(Release::source),
            Release::event));
  }

  public void announce() {
    listeners.forEach(Runnable::run);
  }

  /** Notices what other nodes release. It polls, because LISTEN does not pass through a pooler. */
  public Duration watchOnce(Database database, Node node) {
    boolean hasPeers = node.hasPeers();
    long head = hasPeers ? database.transaction(EventLog::head) : ALONE;
    if (head != lastSeenHead) {
      lastSeenHead = head;
      announce();
    }
    return hasPeers ? POLL_WITH_PEERS : POLL_ALONE;
  }
}
