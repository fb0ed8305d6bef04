package dev.lull.source.http;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lull.support.concurrent.Loop;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Database;
import dev.lull.support.database.DatabaseException;
import dev.lull.support.database.Row;
import dev.lull.support.database.Sql;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Each source's last refused requests, kept in the database so that every node shows the same. They
 * gather in memory and are written once a second, so a flood writes only its last hundred.
 */
public final class Refusals implements AutoCloseable {

  /** How many are kept for each source, and for all the sources that do not exist. */
  public static final int KEPT = 100;

  private static final Duration INTERVAL = Duration.ofSeconds(1);
  private static final String NO_SOURCE = "";

  private final Database database;
  private final Map<String, Deque<Refusal>> unwritten = new HashMap<>();
  private final Object writing = new Object();
  private @Nullable Loop writer;

  public Refusals(Database database) {
    this.database = database;
  }

  /** Lists a source's refusals, newest first. Null lists all, also those of unknown sources. */
  public List<Refusal> list(@Nullable String source, int limit) {
    write();
    return database.transaction(
        sql ->
            sql.list(
                """
                SELECT * FROM (
                  SELECT *, row_number() OVER (PARTITION BY source ORDER BY at DESC, id DESC) AS place
                  FROM refused_requests
                  WHERE source = coalesce(?::text, source)) AS r
                WHERE place <= ?
                ORDER BY at DESC, id DESC
                LIMIT ?
                """,
                Refusals::read,
                source,
                KEPT,
                limit));
  }

  /**
   * Erases the recorded bodies of a source's refusals, since it is not known which entities they
   * were about. Returns how many there were.
   */
  public static int clearBodies(Sql sql, String source) {
    return sql.update(
        """
        UPDATE refused_requests SET body = NULL, reason = 'erased, since it may have quoted the body'
        WHERE source = ? AND (body IS NOT NULL OR status = 400) AND reason NOT LIKE 'erased, %'
        """,
        source);
  }

  public synchronized void add(Refusal refusal) {
    Deque<Refusal> last = unwritten.computeIfAbsent(key(refusal), first -> new ArrayDeque<>());
    if (last.size() == KEPT) {
      last.remove();
    }
    last.add(refusal);
    if (writer == null) {
      writer = new Loop("refused requests", this::writeOnce).start();
    }
  }

  /** Writes what this node has gathered. If that fails, it is kept for the next try. */
  public void write() {
    synchronized (writing) {
      List<Refusal> batch = gathered();
      if (!batch.isEmpty()) {
        database.run(sql -> insert(sql, batch));
        forget(batch);
      }
    }
  }

  @Override
  public void close() {
    Loop started;
    synchronized (this) {
      started = writer;
    }
    if (started == null) {
      return;
    }
    started.close();
    try {
      write();
    } catch (DatabaseException away) {
      // Refusals are not worth delaying a shutdown for.
    }
  }

  private Duration writeOnce() {
    write();
    return INTERVAL;
  }

  private synchronized List<Refusal> gathered() {
    return unwritten.values().stream().flatMap(Deque::stream).toList();
  }

  private synchronized void forget(List<Refusal> written) {
    written.forEach(refusal -> requireNonNull(unwritten.get(key(refusal))).remove(refusal));
    unwritten.values().removeIf(Deque::isEmpty);
  }

  private static void insert(Sql sql, List<Refusal> batch) {
    sql.update(
        """
        INSERT INTO refused_requests (at, source, method, status, reason, body)
        SELECT at, source, method, status, reason, nullif(body, '')
        FROM unnest(?, ?, ?, ?, ?, ?) AS r(at, source, method, status, reason, body)
        """,
        Columns.of(batch)
            .instant(Refusal::at)
            .text(Refusals::key)
            .text(Refusal::method)
            .number(refusal -> (long) refusal.status())
            .text(Refusal::reason)
            .text(refusal -> requireNonNullElse(refusal.body(), "")));
    // Rows that another node is deleting are left to it, so that two never wait for each other.
    sql.update(
        """
        DELETE FROM refused_requests WHERE id IN (
          SELECT id FROM refused_requests
          WHERE id IN (
            SELECT older.id FROM unnest(?) AS s(source),
              LATERAL (SELECT id FROM refused_requests WHERE source = s.source
                       ORDER BY at DESC, id DESC OFFSET ?) AS older)
          FOR UPDATE SKIP LOCKED)
        """,
        Columns.of(batch.stream().map(Refusals::key).distinct().toList()).text(name -> name),
        KEPT);
  }

  private static Refusal read(Row row) {
    String source = row.text("source");
    return new Refusal(
        row.instant("at"),
        source.equals(NO_SOURCE) ? null : source,
        row.text("method"),
        row.integer("status"),
        row.text("reason"),
        row.textOrNull("body"));
  }

  private static String key(Refusal refusal) {
    return requireNonNullElse(refusal.source(), NO_SOURCE);
  }
}
