package dev.lull.engine.window;

import static dev.lull.engine.window.WritePlan.LockMode.EXCLUSIVE;
import static dev.lull.engine.window.WritePlan.LockMode.SHARED;
import static java.util.Objects.requireNonNull;

import dev.lull.engine.watch.WatchedKeys;
import dev.lull.engine.window.StoredWatch.LastEvent;
import dev.lull.rules.watch.WatchKey;
import dev.lull.rules.watch.WatchKind;
import dev.lull.rules.watch.WatchState;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Row;
import dev.lull.support.database.StatementBatch;
import dev.lull.support.json.Json;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the rows of {@code watched_keys}. As in {@link WindowWriter}, a write conflicts
 * unless its rows have the expected versions, and never waits for a locked row.
 */
public final class WatchRows {

  private static final String STATE = "id, version, outages, size, source, watch, key, state";

  /** A threshold that counts to more than this has states so large that fewer are scanned. */
  private static final int LARGE_COUNT = 1000;

  private static final String UNCHANGED =
      """
      WHERE w.id = ANY (ARRAY[u.id]) AND w.version = u.version_before
        AND (w.xmax = '0' OR EXISTS (SELECT FROM watched_keys WHERE ctid = w.ctid FOR UPDATE SKIP LOCKED))
      """;

  private final WriteTransaction transaction;

  /** A row as it was and as it is to be. {@code after} has a last event only if that is new. */
  record Write(StoredWatch before, StoredWatch after) {
    WatchState state() {
      return requireNonNull(after.state());
    }

    @Nullable String entityId() {
      return after.last() == null ? null : after.last().entityId();
    }

    @Nullable String eventId() {
      return after.last() == null ? null : after.last().eventId();
    }

    @Nullable Json data() {
      return after.last() == null ? null : after.last().data();
    }
  }

  public WatchRows(WriteTransaction transaction) {
    this.transaction = transaction;
  }

  /** Reads those of these keys that are watched, in the order of their deadlines. */
  public List<StoredWatch> ofKeys(Collection<UUID> ids) {
    StatementBatch batch = new StatementBatch();
    List<StoredWatch> found = new ArrayList<>();
    read(batch, ids, found::add);
    transaction.read(batch);
    found.sort(Scheduled.BY_DEADLINE);
    return found;
  }

  void read(StatementBatch batch, Collection<UUID> ids, Consumer<StoredWatch> visitor) {
    if (!ids.isEmpty()) {
      batch.forEach(
          "SELECT " + STATE + " FROM watched_keys WHERE id = ANY (?)",
          row -> visitor.accept(stored(row, null)),
          Columns.ofUuids(ids));
    }
  }

  DeadlineScan.Table table() {
    return new DeadlineScan.Table(
        "watched_keys",
        STATE
            + ", entity_id, event_id, CASE WHEN greatest(size, pg_column_size(data)) <= %d THEN data END AS data"
                .formatted(DeadlineScan.INLINE_BYTES),
        row -> {
          Json data = row.jsonOrNull("data");
          return stored(row, data == null ? null : lastEvent(row, data));
        },
        transaction
            .catalog()
            .watches()
            .anyMatch(
                watch ->
                    watch.kind() instanceof WatchKind.Threshold of && of.count() > LARGE_COUNT));
  }

  /** Reads keys' last events. Damaged data reads as null, since the alarm matters more. */
  Map<UUID, LastEvent> lastEvents(Collection<UUID> ids) {
    Map<UUID, LastEvent> found = new HashMap<>();
    if (!ids.isEmpty()) {
      transaction.read(
          new StatementBatch()
              .forEach(
                  "SELECT id, entity_id, event_id, readable(coalesce(data, 'null')) AS data FROM watched_keys WHERE id = ANY (?)",
                  row -> found.put(row.uuid("id"), lastEvent(row, row.json("data"))),
                  Columns.ofUuids(ids)));
    }
    return found;
  }

  /** Adds the statements for these changes to the plan. */
  void write(List<Write> writes) {
    StatementBatch batch = new StatementBatch();
    checkAbsent(batch, select(writes, false, false));
    insert(batch, select(writes, false, true));
    update(batch, select(writes, true, true));
    delete(batch, select(writes, true, false));
    tally(batch, writes);
    transaction.plan().add(SHARED, batch);
  }

  /** Moves {@code wake_at} up to the deadline, for the rows that are still as they were read. */
  void postpone(List<StoredWatch> keys) {
    if (!keys.isEmpty()) {
      transaction
          .plan()
          .add(
              EXCLUSIVE,
              "UPDATE watched_keys w SET wake_at = u.deadline FROM (SELECT unnest(?) AS id, unnest(?) AS version_before, unnest(?) AS deadline) u "
                  + UNCHANGED,
              Columns.of(keys)
                  .uuid(StoredWatch::id)
                  .number(StoredWatch::version)
                  .instant(key -> requireNonNull(key.state()).deadline()));
    }
  }

  private static List<Write> select(List<Write> writes, boolean hadRow, boolean hasRow) {
    return writes.stream()
        .filter(
            write ->
                (write.before.state() != null) == hadRow && (write.after.state() != null) == hasRow)
        .toList();
  }

  /** A cancel that found no key must not be acknowledged if another node has started one. */
  private static void checkAbsent(StatementBatch batch, List<Write> writes) {
    if (!writes.isEmpty()) {
      batch.check(
          "NOT EXISTS (SELECT FROM watched_keys WHERE id = ANY (?))",
          Columns.of(writes).uuid(write -> write.after.id()));
    }
  }

  private void insert(StatementBatch batch, List<Write> writes) {
    if (writes.isEmpty()) {
      return;
    }
    batch.update(
        """
        INSERT INTO watched_keys (outages, id, version, wake_at, fired_at, size, state, entity_id, event_id, data, source, watch, key)
        SELECT ?, unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?)
        """,
        transaction.catalog().outages().count(),
        changingColumns(
                writes.stream().sorted(Comparator.comparing(write -> write.after.id())).toList())
            .text(write -> write.after.key().source())
            .text(write -> write.after.key().watch())
            .text(write -> write.after.key().key()));
  }

  private void update(StatementBatch batch, List<Write> writes) {
    if (writes.isEmpty()) {
      return;
    }
    // A null data means that the key's last event is still the one in its row.
    batch.expect(
        writes.size(),
        """
        UPDATE watched_keys w SET
          outages = ?, version = u.version, fired_at = u.fired_at, size = u.size, state = u.state,
          wake_at = CASE WHEN u.was_due = 1 THEN u.deadline ELSE least(w.wake_at, u.deadline) END,
          entity_id = CASE WHEN u.data IS NULL THEN w.entity_id ELSE u.entity_id END,
          event_id = coalesce(u.event_id, w.event_id), data = coalesce(u.data, w.data)
        FROM (SELECT unnest(?) AS id, unnest(?) AS version, unnest(?) AS deadline, unnest(?) AS fired_at,
                     unnest(?) AS size, unnest(?) AS state, unnest(?) AS entity_id, unnest(?) AS event_id, unnest(?) AS data,
                     unnest(?) AS version_before, unnest(?) AS was_due) u
        """
            + UNCHANGED,
        transaction.catalog().outages().count(),
        changingColumns(writes)
            .number(write -> write.before.version())
            .number(
                write ->
                    write.before.deadline().isAfter(transaction.now()) ? null : Long.valueOf(1)));
  }

  private static void delete(StatementBatch batch, List<Write> writes) {
    if (!writes.isEmpty()) {
      batch.expect(
          writes.size(),
          "DELETE FROM watched_keys w USING (SELECT unnest(?) AS id, unnest(?) AS version_before) u "
              + UNCHANGED,
          Columns.of(writes)
              .uuid(write -> write.before.id())
              .number(write -> write.before.version()));
    }
  }

  private static Columns<Write> changingColumns(List<Write> writes) {
    return Columns.of(writes)
        .uuid(write -> write.after.id())
        .number(write -> write.after.version())
        .instant(write -> write.state().deadline())
        .instant(write -> write.state().firedAt())
        .number(write -> (long) write.after.size())
        .bytes(write -> write.state().toBytes())
        .text(Write::entityId)
        .text(Write::eventId)
        .json(Write::data);
  }

  private static void tally(StatementBatch batch, List<Write> writes) {
    record Tally(String counted, String source, String watch) {}
    Map<Tally, Long> changes = new HashMap<>();
    for (Write write : writes) {
      String before = counted(write.before.state());
      String after = counted(write.after.state());
      WatchKey key = write.after.key();
      if (before != null && !before.equals(after)) {
        changes.merge(new Tally(before, key.source(), key.watch()), -1L, Long::sum);
      }
      if (after != null && !after.equals(before)) {
        changes.merge(new Tally(after, key.source(), key.watch()), 1L, Long::sum);
      }
    }
    if (!changes.isEmpty()) {
      batch.update(
          "INSERT INTO tallies SELECT unnest(?), unnest(?), unnest(?), unnest(?)",
          Columns.of(changes.keySet())
              .text(Tally::counted)
              .text(Tally::source)
              .text(Tally::watch)
              .number(changes::get));
    }
  }

  private static @Nullable String counted(@Nullable WatchState state) {
    return state == null ? null : state.isFired() ? WatchedKeys.FIRED : WatchedKeys.WAITING;
  }

  private static LastEvent lastEvent(Row row, Json data) {
    return new LastEvent(row.textOrNull("entity_id"), row.textOrNull("event_id"), data);
  }

  private StoredWatch stored(Row row, @Nullable LastEvent last) {
    return new StoredWatch(
        new WatchKey(row.uuid("id"), row.text("source"), row.text("watch"), row.text("key")),
        row.number("version"),
        transaction.catalog().outages().stateOf(row),
        row.integer("size"),
        last);
  }
}
