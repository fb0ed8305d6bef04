package dev.lull.engine.window;

import static dev.lull.engine.window.WritePlan.LockMode.EXCLUSIVE;
import static dev.lull.engine.window.WritePlan.LockMode.SHARED;
import static java.util.Objects.requireNonNull;

import dev.lull.engine.history.EventColumns;
import dev.lull.engine.history.WindowId;
import dev.lull.rules.coalesce.Contents;
import dev.lull.rules.coalesce.KeyState;
import dev.lull.rules.coalesce.WaitingFor;
import dev.lull.rules.coalesce.Window;
import dev.lull.support.database.Columns;
import dev.lull.support.database.StatementBatch;
import dev.lull.support.text.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Adds the writes of keys' states to a plan, with one statement for each kind of change. Each
 * statement conflicts unless its rows are as the keys' versions say.
 *
 * <p>No statement waits for a locked window; it conflicts at once. So two nodes cannot deadlock,
 * and a row that someone has left locked does not keep the write lock from everybody else.
 */
final class WindowWriter {

  /**
   * Joins each row of {@code u} to its window {@code p}, if that has the expected version and is
   * not locked. Trying every row's lock would cost bulk ingest a tenth, so it is tried only where
   * {@code xmax} says that somebody may hold it.
   */
  private static final String UNCHANGED =
      """
      WHERE p.id = ANY (ARRAY[u.id]) AND p.serial = u.serial AND p.count = u.count_before
        AND (p.xmax = '0' OR EXISTS (SELECT FROM pending_events WHERE ctid = p.ctid FOR UPDATE SKIP LOCKED))
      """;

  private final WriteTransaction transaction;

  /** The row of a window that has closed. */
  record Closed(UUID keyId, StoredKey.Version version, boolean hasParts) {
    UUID windowId() {
      return WindowId.of(keyId, version.serial());
    }
  }

  WindowWriter(WriteTransaction transaction) {
    this.transaction = transaction;
  }

  /** Checks that these keys still have no window, and still remember what was assumed. */
  void checkIdle(List<StoredKey> keys) {
    if (keys.isEmpty()) {
      return;
    }
    transaction
        .plan()
        .add(
            EXCLUSIVE,
            new StatementBatch()
                .check(
                    """
            NOT EXISTS (
              SELECT FROM unnest(?, ?, ?, ?, ?, ?) AS u (id, remembers, value, newest_at, forget_at, history)
              LEFT JOIN LATERAL (SELECT * FROM remembered_keys WHERE id = u.id AND u.remembers = 1 OFFSET 0) r ON true
              WHERE (r.value, r.newest_at, r.forget_at, r.history) IS DISTINCT FROM (u.value, u.newest_at, u.forget_at, u.history)
                OR EXISTS (SELECT FROM pending_events WHERE id = u.id OFFSET 0))
            """,
                    addMemory(
                            Columns.of(keys)
                                .uuid(key -> key.key.id())
                                .number(key -> key.remembers ? 1L : 0L),
                            key -> key.remembered)
                        .text(key -> key.remembered.history().stored())));
  }

  /** Checks that the windows which hold these entities are still those that were found. */
  void checkHolding(Columns<?> entities, int count, long serials) {
    transaction
        .plan()
        .add(
            EXCLUSIVE,
            new StatementBatch()
                .check(
                    "(SELECT count(*) = ? AND coalesce(bit_xor(serial), 0) = ? FROM "
                        + WindowReader.OF_ENTITIES
                        + ")",
                    count,
                    serials,
                    entities));
  }

  void remove(WritePlan.LockMode mode, List<Closed> closed) {
    if (closed.isEmpty()) {
      return;
    }
    transaction
        .plan()
        .add(
            mode,
            new StatementBatch()
                .expect(
                    closed.size(),
                    "DELETE FROM pending_events p USING (SELECT unnest(?) AS id, unnest(?) AS serial, unnest(?) AS count_before) u "
                        + UNCHANGED,
                    Columns.of(closed)
                        .uuid(Closed::keyId)
                        .number(row -> row.version.serial())
                        .number(row -> row.version.count())));
    removeParts(closed.stream().filter(Closed::hasParts).map(Closed::windowId).toList());
  }

  private void removeParts(List<UUID> windows) {
    if (!windows.isEmpty()) {
      transaction
          .plan()
          .add(
              SHARED,
              "DELETE FROM pending_parts WHERE window_id = ANY (?)",
              Columns.ofUuids(windows));
    }
  }

  /** Moves {@code wake_at} up to the deadline. The lock keeps it from causing conflicts. */
  void postpone(List<UUID> keyIds) {
    if (!keyIds.isEmpty()) {
      transaction
          .plan()
          .add(
              EXCLUSIVE,
              """
            UPDATE pending_events SET wake_at = flush_at
            WHERE ctid = ANY (ARRAY(SELECT ctid FROM pending_events WHERE id = ANY (?) FOR UPDATE SKIP LOCKED))
            """,
              Columns.ofUuids(keyIds));
    }
  }

  void save(List<StoredKey> keys) {
    List<StoredKey> opened = new ArrayList<>();
    List<StoredKey> extended = new ArrayList<>();
    List<StoredKey> idle = new ArrayList<>();
    for (StoredKey key : keys) {
      if (key.state.window() != null) {
        (key.row == null ? opened : extended).add(key);
      } else if (key.remembers) {
        idle.add(key);
      }
    }
    opened.sort(Comparator.comparing(key -> key.key.id()));
    insert(opened);
    update(extended);
    remember(idle);
    appendParts(keys);
  }

  private void insert(List<StoredKey> keys) {
    if (keys.isEmpty()) {
      return;
    }
    transaction
        .plan()
        .add(
            SHARED,
            """
            INSERT INTO pending_events (
              id, serial, count, size, first_seen_at, last_seen_at, flush_at, quiet_at, cap_at, quiet_micros, held_since,
              waiting_for, zone, summary, value, newest_at, forget_at, event_type, entity_id, event_id, occurred_at, data, meta,
              source, rule, key, strategy, policy_id, pauses, wake_at, value_before, history)
            SELECT unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?),
                   unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?),
                   unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?),
                   unnest(?) = 1, unnest(?), unnest(?), unnest(?)
            """,
            changingColumns(keys)
                .text(key -> key.key.source())
                .text(key -> key.key.rule())
                .text(key -> key.key.key())
                .text(key -> Text.word(key.window().policy().strategy()))
                .number(key -> (long) transaction.catalog().policyId(key.window().policy()))
                .number(key -> key.window().pauses() ? 1L : 0L)
                .instant(StoredKey::flushAt)
                .text(key -> key.window().valueBefore())
                .text(key -> key.state.history().stored()));
  }

  private void update(List<StoredKey> keys) {
    if (keys.isEmpty()) {
      return;
    }
    // A null event_type means that the window still holds the event that is in its row.
    transaction
        .plan()
        .add(
            SHARED,
            new StatementBatch()
                .expect(
                    keys.size(),
                    """
            UPDATE pending_events p SET
              count = u.count, size = u.size, first_seen_at = u.first_seen_at, last_seen_at = u.last_seen_at,
              flush_at = u.flush_at, wake_at = least(p.wake_at, u.flush_at), quiet_at = u.quiet_at,
              cap_at = u.cap_at, quiet_micros = u.quiet_micros, held_since = u.held_since,
              waiting_for = u.waiting_for, zone = u.zone, summary = u.summary,
              value = u.value, newest_at = u.newest_at, forget_at = u.forget_at,
              held_at = CASE WHEN u.event_type IS NULL THEN p.held_at ELSE (SELECT clock_timestamp()) END,
              event_type = coalesce(u.event_type, p.event_type),
              entity_id = CASE WHEN u.event_type IS NULL THEN p.entity_id ELSE u.entity_id END,
              event_id = coalesce(u.event_id, p.event_id),
              occurred_at = CASE WHEN u.event_type IS NULL THEN p.occurred_at ELSE u.occurred_at END,
              data = coalesce(u.data, p.data), meta = coalesce(u.meta, p.meta)
            FROM (SELECT unnest(?) AS id, unnest(?) AS serial, unnest(?) AS count, unnest(?) AS size,
                         unnest(?) AS first_seen_at, unnest(?) AS last_seen_at, unnest(?) AS flush_at,
                         unnest(?) AS quiet_at, unnest(?) AS cap_at, unnest(?) AS quiet_micros, unnest(?) AS held_since,
                         unnest(?) AS waiting_for, unnest(?) AS zone, unnest(?) AS summary, unnest(?) AS value,
                         unnest(?) AS newest_at, unnest(?) AS forget_at, unnest(?) AS event_type,
                         unnest(?) AS entity_id, unnest(?) AS event_id, unnest(?) AS occurred_at,
                         unnest(?) AS data, unnest(?) AS meta, unnest(?) AS count_before) u
            """
                        + UNCHANGED,
                    changingColumns(keys).number(key -> requireNonNull(key.row).count())));
  }

  private Columns<StoredKey> changingColumns(List<StoredKey> keys) {
    Columns<StoredKey> columns =
        Columns.of(keys)
            .uuid(key -> key.key.id())
            .number(key -> key.serial)
            .number(key -> key.window().count())
            .number(key -> (long) key.window().size())
            .instant(key -> key.window().firstSeenAt())
            .instant(key -> key.window().lastSeenAt())
            .instant(StoredKey::flushAt)
            .instant(key -> key.window().timer().quietAt())
            .instant(key -> key.window().timer().capAt())
            .number(key -> quietMicros(key.window()))
            .instant(key -> key.window().heldSince().minus(transaction.catalog().downtime()))
            .text(key -> waitingFor(key.window()))
            .text(key -> Objects.toString(key.window().zone(), null))
            .text(key -> key.window().summary().stored());
    return EventColumns.add(
        addMemory(columns, key -> key.state), key -> key.window().contents().held());
  }

  private static @Nullable String waitingFor(Window window) {
    WaitingFor setting = window.timer().waitingFor();
    return setting == null ? null : Text.word(setting);
  }

  /** The length of a quiet period that an event has set, or null if it is the rule's own. */
  private static @Nullable Long quietMicros(Window window) {
    Duration period = window.timer().quietPeriod();
    return period.equals(window.policy().window()) ? null : TimeUnit.MICROSECONDS.convert(period);
  }

  private void remember(List<StoredKey> keys) {
    if (keys.isEmpty()) {
      return;
    }
    transaction
        .plan()
        .add(
            EXCLUSIVE,
            """
            INSERT INTO remembered_keys (id, source, rule, key, value, newest_at, forget_at, history)
            SELECT unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?)
            ON CONFLICT (id) DO UPDATE
            SET value = excluded.value, newest_at = excluded.newest_at, forget_at = excluded.forget_at, history = excluded.history
            """,
            addMemory(
                    Columns.of(keys)
                        .uuid(key -> key.key.id())
                        .text(key -> key.key.source())
                        .text(key -> key.key.rule())
                        .text(key -> key.key.key()),
                    key -> key.state)
                .text(key -> key.state.history().stored()));
  }

  private static Columns<StoredKey> addMemory(
      Columns<StoredKey> columns, Function<StoredKey, KeyState> state) {
    return columns
        .text(key -> state.apply(key).value())
        .instant(key -> state.apply(key).newest())
        .instant(key -> state.apply(key).forgetAt());
  }

  private void appendParts(List<StoredKey> keys) {
    record Placed(UUID window, long position, Contents.Part part) {}
    List<Placed> placed = new ArrayList<>();
    for (StoredKey key : keys) {
      Window window = key.state.window();
      if (window != null && window.policy().keepsParts()) {
        List<Contents.Part> parts = window.contents().parts();
        long position = window.count() - parts.size();
        for (Contents.Part part : parts) {
          placed.add(new Placed(key.windowId(), ++position, part));
        }
      }
    }
    if (!placed.isEmpty()) {
      transaction
          .plan()
          .add(
              SHARED,
              """
              INSERT INTO pending_parts (window_id, position, seen_at, data, item, unique_value)
              SELECT unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?)
              """,
              Columns.of(placed)
                  .uuid(Placed::window)
                  .number(Placed::position)
                  .instant(row -> row.part.seenAt())
                  .json(row -> row.part.data())
                  .json(row -> row.part.item())
                  .text(row -> row.part.uniqueValue()));
    }
  }
}
