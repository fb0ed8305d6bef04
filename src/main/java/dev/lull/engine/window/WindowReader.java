package dev.lull.engine.window;

import static java.util.Objects.requireNonNull;

import dev.lull.engine.history.EventColumns;
import dev.lull.engine.history.WindowId;
import dev.lull.rules.coalesce.Coalescer;
import dev.lull.rules.coalesce.Contents;
import dev.lull.rules.coalesce.KeyState;
import dev.lull.rules.coalesce.Policy;
import dev.lull.rules.coalesce.Window;
import dev.lull.rules.coalesce.WindowKey;
import dev.lull.rules.coalesce.WindowTimer;
import dev.lull.rules.event.Event;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Row;
import dev.lull.support.database.Sql;
import dev.lull.support.database.StatementBatch;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads keys' states. Payloads stay in the tables until their windows are about to close. */
public final class WindowReader {

  /** How many windows are read, and closed, at a time. */
  public static final int BATCH = 2000;

  public static final int BATCH_CHARS = 4 << 20;

  private static final String STATE =
      """
      id, serial, source, rule, key, policy_id, count, size AS window_size, first_seen_at, last_seen_at, flush_at,
      quiet_at, cap_at, held_since, value_before, value, newest_at, forget_at, entity_id""";

  private static final String OF_KEYS =
      "SELECT " + STATE + " FROM pending_events WHERE id = ANY (?)";

  /** The open windows of sources {@code ?} that hold entities {@code ?}. */
  static final String OF_ENTITIES =
      """
      unnest(?, ?) AS wanted (of_source, entity), LATERAL (
        SELECT * FROM pending_events
        WHERE left(entity_id, 100) COLLATE "C" = left(entity, 100) AND entity_id = entity AND source = of_source
        OFFSET 0) found""";

  private static final String WAKING =
      Sql.upToSize(
          BATCH_CHARS,
          """
          SELECT %s, wake_at, event_type, event_id, occurred_at, CASE WHEN wanted THEN size ELSE 0 END AS size,
                 CASE WHEN wanted THEN meta END AS meta, CASE WHEN wanted THEN data END AS data
          FROM pending_events, LATERAL (SELECT flush_at <= ? AND size <= %d AS wanted) held
          WHERE wake_at BETWEEN ? AND ? AND id NOT IN (SELECT unnest(?)) ORDER BY wake_at LIMIT %d
          """
              .formatted(STATE, Releases.LARGE_WINDOW, BATCH));

  private final Catalog catalog;

  /**
   * All the windows that wake before {@code through}, and when the next does. That is at {@code
   * through} itself if the scan was cut short.
   */
  public record Scan(List<StoredKey> windows, Instant through, Instant nextWake) {}

  /** What a window's rows hold of its events. */
  record Payload(Event held, List<Contents.Part> parts) {}

  public WindowReader(Catalog catalog) {
    this.catalog = catalog;
  }

  /**
   * The first windows that wake in a span, but for those of the keys that are known. {@code
   * withEvents}, ordinary ones that close in it have their held events.
   */
  public Scan scan(
      WriteTransaction turn, Instant from, Instant until, List<UUID> known, boolean withEvents) {
    record Waking(StoredKey key, Instant at, int chars) {}
    StatementBatch trip = new StatementBatch();
    Supplier<List<Waking>> waking =
        trip.list(
            WAKING,
            row ->
                new Waking(
                    row.jsonOrNull("data") == null ? key(row) : whole(row, List.of()),
                    row.instant("wake_at"),
                    row.integer("size")),
            withEvents ? until : Instant.EPOCH,
            from,
            until,
            Columns.ofUuids(known));
    // While there is a backlog to work through, the next scan follows at once anyway.
    Supplier<List<Instant>> next =
        known.isEmpty()
            ? trip.list(
                "SELECT wake_at FROM pending_events WHERE wake_at > ? ORDER BY wake_at LIMIT 1",
                row -> row.instant("wake_at"),
                until)
            : () -> List.of(until.plusNanos(1000));
    turn.read(trip);
    List<Waking> found = waking.get();
    List<StoredKey> windows = found.stream().map(Waking::key).toList();
    if (found.size() == BATCH || found.stream().mapToLong(Waking::chars).sum() >= BATCH_CHARS) {
      Instant last = found.get(found.size() - 1).at;
      return new Scan(windows, last, last);
    }
    return new Scan(windows, until, next.get().stream().findFirst().orElse(Instant.MAX));
  }

  /** The open windows of these keys. */
  public List<StoredKey> ofKeys(WriteTransaction turn, Collection<UUID> keyIds) {
    StatementBatch trip = new StatementBatch();
    Supplier<List<StoredKey>> found = trip.list(OF_KEYS, this::key, Columns.ofUuids(keyIds));
    turn.read(trip);
    return found.get();
  }

  /** Those of these windows that are still open, by their own ids. */
  public Supplier<List<StoredKey>> open(StatementBatch trip, Collection<UUID> windows) {
    Supplier<List<StoredKey>> ofKeys =
        trip.list(
            "SELECT %s FROM unnest(?, ?) AS near (low, high), LATERAL (SELECT * FROM pending_events WHERE id BETWEEN low AND high OFFSET 0) found"
                .formatted(STATE),
            this::key,
            Columns.of(Set.copyOf(windows)).uuid(WindowId::lowestKey).uuid(WindowId::highestKey));
    Set<UUID> wanted = new HashSet<>(windows);
    return () -> ofKeys.get().stream().filter(key -> wanted.remove(key.windowId())).toList();
  }

  /** What an open window would release if it closed now. */
  public Optional<Event> preview(WriteTransaction turn, UUID window) {
    StatementBatch trip = new StatementBatch();
    Supplier<List<StoredKey>> found = open(trip, List.of(window));
    turn.read(trip);
    try {
      return found.get().stream()
          .findFirst()
          .map(
              key -> {
                Payload payload =
                    payloadOf(payloads(turn, List.of(key.key.id()), List.of(window)), window);
                return Coalescer.flush(key.state, turn.now())
                    .edge()
                    .with(Contents.NONE.after(payload.held, payload.parts))
                    .event();
              });
    } catch (WriteTransaction.NeedsLock closedMeanwhile) {
      return Optional.empty();
    }
  }

  /** A quarantined window, whole. */
  Optional<StoredKey> quarantined(WriteTransaction turn, UUID window) {
    StatementBatch trip = new StatementBatch();
    List<Contents.Part> parts = new ArrayList<>();
    parts(trip, List.of(window), id -> parts);
    Supplier<List<StoredKey>> found =
        trip.list(
            "SELECT *, size AS window_size FROM quarantined_windows WHERE window_id = ?",
            row -> whole(row, parts),
            window);
    turn.read(trip);
    return found.get().stream().findFirst();
  }

  /** Replaces the keys that have an open window, and fills in what the others remember. */
  void fill(StatementBatch trip, Map<UUID, StoredKey> keys) {
    List<UUID> remembering =
        keys.values().stream().filter(key -> key.remembers).map(key -> key.key.id()).toList();
    if (!remembering.isEmpty()) {
      trip.forEach(
          "SELECT id, value, newest_at, forget_at FROM remembered_keys WHERE id = ANY (?)",
          row -> {
            StoredKey key = requireNonNull(keys.get(row.uuid("id")));
            key.remembered = state(row, null);
            key.state = key.remembered;
          },
          Columns.ofUuids(remembering));
    }
    if (!keys.isEmpty()) {
      trip.forEach(
          OF_KEYS, row -> keys.put(row.uuid("id"), key(row)), Columns.ofUuids(keys.keySet()));
    }
  }

  Supplier<List<StoredKey>> holding(StatementBatch trip, Columns<?> entities) {
    return trip.list("SELECT " + STATE + " FROM " + OF_ENTITIES, this::key, entities);
  }

  /** By each window's own id. It may be newer than the state was, which the write then finds. */
  static Map<UUID, Payload> payloads(
      WriteTransaction turn, Collection<UUID> keyIds, Collection<UUID> windowsWithParts) {
    Map<UUID, Payload> payloads = new HashMap<>();
    StatementBatch trip = new StatementBatch();
    if (!keyIds.isEmpty()) {
      trip.forEach(
          "SELECT id, serial, event_type, entity_id, event_id, occurred_at, data, meta FROM pending_events WHERE id = ANY (?)",
          row ->
              payloads.put(
                  WindowId.of(row), new Payload(EventColumns.read(row), new ArrayList<>())),
          Columns.ofUuids(keyIds));
    }
    parts(trip, windowsWithParts, window -> payloadOf(payloads, window).parts);
    turn.read(trip);
    return payloads;
  }

  static Payload payloadOf(Map<UUID, Payload> payloads, UUID window) {
    Payload payload = payloads.get(window);
    if (payload == null) {
      throw new WriteTransaction.NeedsLock();
    }
    return payload;
  }

  private static void parts(
      StatementBatch trip, Collection<UUID> windows, Function<UUID, List<Contents.Part>> into) {
    if (!windows.isEmpty()) {
      trip.forEach(
          "SELECT * FROM pending_parts WHERE window_id = ANY (?) ORDER BY window_id, position",
          row ->
              into.apply(row.uuid("window_id"))
                  .add(
                      new Contents.Part(
                          row.json("data"),
                          row.jsonOrNull("item"),
                          row.instant("seen_at"),
                          row.textOrNull("unique_value"))),
          Columns.ofUuids(windows));
    }
  }

  private StoredKey whole(Row row, List<Contents.Part> parts) {
    StoredKey key = key(row);
    key.state =
        key.state.with(key.window().with(Contents.NONE.after(EventColumns.read(row), parts)));
    return key;
  }

  private StoredKey key(Row row) {
    Policy policy = catalog.policy(row.integer("policy_id"));
    Window window =
        new Window(
            policy,
            new WindowTimer(
                row.instant("quiet_at"),
                row.instantOrNull("cap_at"),
                row.instant("flush_at"),
                policy.window(),
                0),
            row.instant("first_seen_at"),
            row.instant("last_seen_at"),
            row.instant("held_since").plus(catalog.downtime()),
            row.number("count"),
            row.integer("window_size"),
            row.textOrNull("value_before"),
            Contents.NONE);
    StoredKey key =
        new StoredKey(
            new WindowKey(row.uuid("id"), row.text("source"), row.text("rule"), row.text("key")));
    key.state = state(row, window);
    key.serial = row.number("serial");
    key.entityId = row.textOrNull("entity_id");
    key.row = new StoredKey.Version(key.serial, window.count());
    key.remembers = window.policy().remembers();
    return key;
  }

  private static KeyState state(Row row, @Nullable Window window) {
    return new KeyState(
        window,
        row.textOrNull("value"),
        row.instantOrNull("newest_at"),
        row.instantOrNull("forget_at"));
  }
}
