package dev.lull.source.postgres;

import static java.util.Objects.requireNonNull;

import dev.lull.source.Draft;
import dev.lull.source.LullFormat;
import dev.lull.source.fetch.FetchException;
import dev.lull.source.fetch.Fetcher;
import dev.lull.source.fetch.Next;
import dev.lull.source.fetch.Progress;
import dev.lull.source.postgres.OutboxTable.Entry;
import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.concurrent.MemoryReservation;
import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import dev.lull.support.text.InvalidInputException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Drains an outbox a batch at a time. A batch's events commit together with a cursor that names its
 * rows, and those rows are deleted before any more are read. A session that starts after a crash
 * deletes them again, so no row is lost and none is taken twice.
 */
final class OutboxSession implements Fetcher.Session {

  private static final Duration IDLE_PAUSE = Duration.ofMillis(100);
  private static final int BATCH_ROWS = 5000;
  private static final int BATCH_BYTES = 2 << 20;
  private static final int MAX_ROW_BYTES = 25 << 20;

  private final SourceConnection connection;
  private final DatabaseAddress address;
  private final TableName name;
  private final Progress progress;
  private final List<Entry> oversized = new ArrayList<>();
  private @Nullable OutboxTable table;

  /** The rows whose events are stored, and which may still be in the table. */
  private Taken taken;

  /** The server turns this many rows into JSON for a batch, so it shrinks while rows are large. */
  private int limit = BATCH_ROWS;

  private record Taken(Set<Long> ids, Set<Long> transactions) {
    static final Taken NONE = new Taken(Set.of(), Set.of());

    static Taken of(List<Entry> entries) {
      return new Taken(
          entries.stream().map(Entry::id).collect(Collectors.toSet()),
          entries.stream().map(Entry::transaction).collect(Collectors.toSet()));
    }

    static Taken of(Json cursor) {
      return cursor.isNull()
          ? NONE
          : new Taken(numbers(cursor, "ids"), numbers(cursor, "transactions"));
    }

    boolean contains(Entry entry) {
      return ids.contains(entry.id()) && transactions.contains(entry.transaction());
    }

    Json toJson() {
      return Json.object("ids", List.copyOf(ids), "transactions", List.copyOf(transactions));
    }

    private static Set<Long> numbers(Json cursor, String member) {
      return cursor.at(member).elements().map(Json::asLong).collect(Collectors.toSet());
    }
  }

  OutboxSession(
      SourceConnection connection, DatabaseAddress address, TableName name, Progress progress) {
    this.connection = connection;
    this.address = address;
    this.name = name;
    this.progress = progress;
    this.taken = Taken.of(progress.cursor());
  }

  @Override
  public Next step() throws InterruptedException {
    try {
      if (table == null) {
        table = OutboxTable.open(connection, name);
      }
      return takeBatch(table);
    } catch (SQLException e) {
      throw SourceConnection.explain(e, address);
    }
  }

  @Override
  public void cancel() {
    connection.close();
  }

  @Override
  public void close() {
    connection.close();
  }

  private Next takeBatch(OutboxTable outbox) throws SQLException, InterruptedException {
    Taken deleted = taken;
    if (!deleted.ids.isEmpty()) {
      outbox.delete(deleted.ids, deleted.transactions);
      taken = Taken.NONE;
    }
    int waiting = outbox.count(limit, oversized);
    if (waiting == 0) {
      Thread.sleep(IDLE_PAUSE.toMillis());
      return Next.LISTEN;
    }
    // The last row of a batch starts within the limit, and may be as large again.
    MemoryReservation memory = progress.reserveMemory(2L * BATCH_BYTES, waiting);
    List<Entry> read = outbox.read(waiting, BATCH_BYTES, oversized);
    if (read.stream().anyMatch(deleted::contains)) {
      throw new FetchException(
          "rows of " + name + " stay although Lull deletes them",
          "remove the policy, rule or trigger that keeps them");
    }
    boolean mayHaveMore = waiting == limit;
    limit = Math.min(BATCH_ROWS, read.size() < waiting ? 2 * read.size() + 1 : 2 * limit);

    List<Entry> batch = read.stream().takeWhile(entry -> entry.json() != null).toList();
    if (batch.isEmpty() && !read.isEmpty()) {
      takeLarge(outbox, read.get(0));
    } else {
      memory.shrinkTo(MemoryBudget.cost(batch.stream().mapToLong(Entry::size).sum(), batch.size()));
      batch.forEach(entry -> progress.emit(draft(requireNonNull(entry.json()), outbox)));
      markAsTaken(batch);
    }
    return mayHaveMore || batch.size() < waiting ? Next.MORE : Next.LISTEN;
  }

  private void takeLarge(OutboxTable outbox, Entry entry) throws SQLException {
    if (entry.size() > MAX_ROW_BYTES) {
      oversized.add(entry);
      progress.warn(
          "row " + entry.id(),
          "row %d of %s has over 25 MB, so it and its entity's later rows stay in the table"
              .formatted(entry.id(), name),
          "make it smaller, or delete it");
      return;
    }
    progress.reserveMemory(entry.size(), 1);
    for (String json : outbox.readWhole(entry)) {
      progress.emit(draft(json, outbox));
      markAsTaken(List.of(entry));
    }
  }

  private void markAsTaken(List<Entry> batch) {
    taken = Taken.of(batch);
    progress.moveCursor(taken.toJson());
  }

  /** A row is an event in Lull's own format, so any further columns go to its {@code meta}. */
  private static Draft draft(String row, OutboxTable outbox) {
    try {
      Map<String, Json> columns = JsonReader.parse(row).members();
      columns.remove(outbox.idColumn());
      return LullFormat.draft(Json.of(columns));
    } catch (InvalidInputException e) {
      Draft unreadable = new Draft(Json.of(row));
      unreadable.flaw = e.getMessage();
      return unreadable;
    }
  }
}
