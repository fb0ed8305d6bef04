package dev.lull.engine.window;

import static java.util.Objects.requireNonNull;

import dev.lull.engine.history.EventColumns;
import dev.lull.engine.history.WindowId;
import dev.lull.rules.coalesce.Coalescer;
import dev.lull.rules.coalesce.Contents;
import dev.lull.rules.coalesce.KeyHistory;
import dev.lull.rules.coalesce.KeyState;
import dev.lull.rules.coalesce.Policy;
import dev.lull.rules.coalesce.Summary;
import dev.lull.rules.coalesce.WaitingFor;
import dev.lull.rules.coalesce.Window;
import dev.lull.rules.coalesce.WindowKey;
import dev.lull.rules.coalesce.WindowTimer;
import dev.lull.rules.event.Event;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Row;
import dev.lull.support.database.StatementBatch;
import java.time.Duration;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads keys' states. Payloads stay in the tables until their windows are about to close. */
public final class WindowReader {

  private static final String STATE =
      """
      id, serial, source, rule, key, policy_id, count, size AS window_size, first_seen_at, last_seen_at, flush_at,
      quiet_at, cap_at, quiet_micros, restarts, held_since, value_before, value, newest_at, forget_at, entity_id,
      history, waiting_for, zone, summary""";

  private static final String OF_KEYS =
      "SELECT " + STATE + " FROM pending_events WHERE id = ANY (?)";

  /** The open windows that hold given entities. It takes an array of sources and one of ids. */
  static final String OF_ENTITIES =
      """
      unnest(?, ?) AS wanted (of_source, entity), LATERAL (
        SELECT * FROM pending_events
        WHERE left(entity_id, 100) COLLATE "C" = left(entity, 100) AND entity_id = entity AND source = of_source
        OFFSET 0) found""";

  private static final String SCANNED =
      """
      %1$s, event_type, event_id, occurred_at,
      CASE WHEN %2$s THEN meta END AS meta, CASE WHEN %2$s THEN data END AS data"""
          .formatted(
              STATE,
              "flush_at <= span.until AND greatest(size, pg_column_size(data) + pg_column_size(meta)) <= "
                  + DeadlineScan.INLINE_BYTES);

  private final WriteTransaction transaction;

  /** What an open window holds, and whether its deadline would release that. */
  public record Preview(Event event, boolean releases) {}

  /** The events of a window, as its rows hold them. */
  record Payload(Event held, List<Contents.Part> parts) {}

  public WindowReader(WriteTransaction transaction) {
    this.transaction = transaction;
  }

  /** Summaries are read with their windows, and can be large. */
  DeadlineScan.Table table() {
    return new DeadlineScan.Table(
        "pending_events",
        SCANNED,
        row -> row.jsonOrNull("data") == null ? key(row) : withEvents(row, List.of()),
        transaction.catalog().policies().values().stream()
            .anyMatch(policy -> policy.summarize() != null));
  }

  /** Reads the open windows of these keys, in the order of their deadlines. */
  public List<StoredKey> ofKeys(Collection<UUID> keyIds) {
    return keyIds.isEmpty() ? List.of() : read(OF_KEYS, Columns.ofUuids(keyIds)).toList();
  }

  /** Reads those of these windows that are still open, in the order of their deadlines. */
  public List<StoredKey> ofWindows(Collection<UUID> windows) {
    Set<UUID> wanted = new HashSet<>(windows);
    return read(
            "SELECT %s FROM unnest(?, ?) AS near (low, high), LATERAL (SELECT * FROM pending_events WHERE id BETWEEN low AND high OFFSET 0) found"
                .formatted(STATE),
            Columns.of(wanted).uuid(WindowId::lowestKey).uuid(WindowId::highestKey))
        .filter(key -> wanted.remove(key.windowId()))
        .toList();
  }

  /** What an open window would release if it closed now. */
  public Optional<Preview> preview(UUID window) {
    try {
      return ofWindows(List.of(window)).stream()
          .findFirst()
          .map(
              key -> {
                Payload payload =
                    payloadOf(payloads(List.of(key.key.id()), List.of(window)), window);
                return new Preview(
                    Coalescer.flush(key.state, transaction.now())
                        .edge()
                        .with(Contents.NONE.after(payload.held, payload.parts))
                        .event(),
                    Coalescer.wouldRelease(key.state));
              });
    } catch (WriteTransaction.NeedsLock closedMeanwhile) {
      return Optional.empty();
    }
  }

  /** Reads a quarantined window with all its events. */
  Optional<StoredKey> quarantined(UUID window) {
    StatementBatch batch = new StatementBatch();
    List<Contents.Part> parts = new ArrayList<>();
    parts(batch, List.of(window), id -> parts);
    Supplier<List<StoredKey>> found =
        batch.list(
            "SELECT *, size AS window_size FROM quarantined_windows WHERE window_id = ?",
            row -> withEvents(row, parts),
            window);
    transaction.read(batch);
    return found.get().stream().findFirst();
  }

  /** Adds queries that replace the keys which have a window, and fill in what others remember. */
  void fill(StatementBatch batch, Map<UUID, StoredKey> keys) {
    List<UUID> remembering =
        keys.values().stream().filter(key -> key.remembers).map(key -> key.key.id()).toList();
    if (!remembering.isEmpty()) {
      batch.forEach(
          "SELECT id, value, newest_at, forget_at, history FROM remembered_keys WHERE id = ANY (?)",
          row -> {
            StoredKey key = requireNonNull(keys.get(row.uuid("id")));
            key.remembered = state(row, null);
            key.state = key.remembered;
          },
          Columns.ofUuids(remembering));
    }
    if (!keys.isEmpty()) {
      batch.forEach(
          OF_KEYS, row -> keys.put(row.uuid("id"), key(row)), Columns.ofUuids(keys.keySet()));
    }
  }

  /** Adds a query for the open windows that hold events of these entities. */
  Supplier<List<StoredKey>> holding(StatementBatch batch, Columns<?> entities) {
    return batch.list("SELECT " + STATE + " FROM " + OF_ENTITIES, this::key, entities);
  }

  /**
   * Reads the events of these keys' windows, by window id. A payload may be newer than the state
   * that was planned from, and then the write conflicts.
   */
  Map<UUID, Payload> payloads(Collection<UUID> keyIds, Collection<UUID> windowsWithParts) {
    Map<UUID, Payload> payloads = new HashMap<>();
    StatementBatch batch = new StatementBatch();
    if (!keyIds.isEmpty()) {
      batch.forEach(
          "SELECT id, serial, event_type, entity_id, event_id, occurred_at, data, meta FROM pending_events WHERE id = ANY (?)",
          row ->
              payloads.put(
                  WindowId.of(row), new Payload(EventColumns.read(row), new ArrayList<>())),
          Columns.ofUuids(keyIds));
    }
    parts(batch, windowsWithParts, window -> payloadOf(payloads, window).parts);
    transaction.read(batch);
    return payloads;
  }

  /** A window that has no payload was closed by another transaction since it was read. */
  static Payload payloadOf(Map<UUID, Payload> payloads, UUID window) {
    Payload payload = payloads.get(window);
    if (payload == null) {
      throw new WriteTransaction.NeedsLock();
    }
    return payload;
  }

  private Stream<StoredKey> read(String query, Columns<?> arguments) {
    StatementBatch batch = new StatementBatch();
    Supplier<List<StoredKey>> found = batch.list(query, this::key, arguments);
    transaction.read(batch);
    return found.get().stream().sorted(Scheduled.BY_DEADLINE);
  }

  private static void parts(
      StatementBatch batch, Collection<UUID> windows, Function<UUID, List<Contents.Part>> into) {
    if (!windows.isEmpty()) {
      batch.forEach(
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

  private StoredKey withEvents(Row row, List<Contents.Part> parts) {
    StoredKey key = key(row);
    key.state =
        key.state.with(key.window().with(Contents.NONE.after(EventColumns.read(row), parts)));
    return key;
  }

  private StoredKey key(Row row) {
    Catalog catalog = transaction.catalog();
    Policy policy = catalog.policy(row.integer("policy_id"));
    String waitingFor = row.textOrNull("waiting_for");
    String zone = row.textOrNull("zone");
    Long quietMicros = row.numberOrNull("quiet_micros");
    Window window =
        new Window(
            policy,
            new WindowTimer(
                row.instant("quiet_at"),
                row.instantOrNull("cap_at"),
                row.instant("flush_at"),
                quietMicros == null ? policy.window() : Duration.of(quietMicros, ChronoUnit.MICROS),
                row.integer("restarts"),
                waitingFor == null
                    ? null
                    : WaitingFor.valueOf(waitingFor.toUpperCase(Locale.ROOT))),
            row.instant("first_seen_at"),
            row.instant("last_seen_at"),
            row.instant("held_since").plus(catalog.downtime()),
            row.number("count"),
            row.integer("window_size"),
            row.textOrNull("value_before"),
            zone == null ? null : ZoneId.of(zone),
            Summary.restore(row.textOrNull("summary")),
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
        row.instantOrNull("forget_at"),
        KeyHistory.restore(row.textOrNull("history")));
  }
}
