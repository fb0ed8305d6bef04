package dev.lull.app.admin;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.lull.engine.Pipeline;
import dev.lull.engine.history.EventColumns;
import dev.lull.engine.history.WindowId;
import dev.lull.engine.window.WindowReader;
import dev.lull.rules.event.Event;
import dev.lull.support.config.Role;
import dev.lull.support.database.Database;
import dev.lull.support.database.Row;
import dev.lull.support.database.Sql;
import dev.lull.support.http.Problem;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Times;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Open windows")
@RestController
@RequestMapping("/api/pending")
class PendingApi {

  static final int MAX_IDS = 1000;
  private static final int MAX_LOOKED_UP = 100;

  /**
   * A bulk flush or cancel answers with a cursor after this long, so that no proxy times it out.
   */
  private static final Duration LONGEST_CALL = Duration.ofSeconds(5);

  /** One damaged payload must not fail the whole list. */
  private static final String READABLE_COLUMNS =
      """
      id, serial, wake_at, source, rule, key, strategy, count, first_seen_at, last_seen_at, flush_at, waiting_for,
      event_type, event_id, entity_id, occurred_at, readable(data) AS data, readable(meta) AS meta""";

  private static final String WITHOUT_DATA =
      """
      (SELECT id, serial, wake_at, source, rule, event_type, event_id, entity_id, key, stored_at, held_at, 0 AS size
       FROM pending_events) windows""";

  private final Database database;
  private final Pipeline pipeline;

  /**
   * @param waitingFor "limit" or "not_during", if the window is due and that keeps it open
   * @param releases whether it will release an event if no other comes. A list leaves it out
   */
  record OpenWindow(
      UUID id,
      String source,
      String rule,
      String key,
      String strategy,
      long count,
      Instant firstSeenAt,
      Instant lastSeenAt,
      Instant flushAt,
      @Nullable String waitingFor,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Boolean releases,
      String eventId,
      String eventType,
      @Nullable String entityId,
      Json data,
      Json meta) {}

  /**
   * Either {@code ids}, or {@code matching} with perhaps the {@code bound} of its count and the
   * {@code next} of an earlier answer.
   */
  record Windows(
      @Nullable List<UUID> ids,
      @Nullable WindowFilter matching,
      @Nullable String bound,
      @Nullable String after) {

    String describe() {
      return matching == null ? describeIds("open", checked(ids)) : matching.describe();
    }
  }

  /** With {@code next}, more may match: pass it as {@code after}. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Closed(int count, @Nullable String next) {}

  PendingApi(Database database, Pipeline pipeline) {
    this.database = database;
    this.pipeline = pipeline;
  }

  static List<UUID> checked(@Nullable List<UUID> ids) {
    if (ids == null || ids.size() > MAX_IDS || ids.stream().anyMatch(Objects::isNull)) {
      throw new InvalidInputException("ids must list up to " + MAX_IDS + " windows");
    }
    return ids;
  }

  /** Some windows as the audit trail shows them. */
  static String describeIds(String kind, List<UUID> ids) {
    return ids.size() == 1 ? kind + " window " + ids.get(0) : ids.size() + " " + kind + " windows";
  }

  @Operation(summary = "List open windows, roughly the soonest to close first")
  @Requires(Role.VIEWER)
  @GetMapping
  Page<OpenWindow> listWindows(
      @RequestParam("id") @Nullable List<UUID> ids,
      @RequestParam @Nullable String source,
      @RequestParam @Nullable String rule,
      @RequestParam @Nullable String key,
      @RequestParam("entity_id") @Nullable String entityId,
      @RequestParam("event_type") @Nullable String eventType,
      @RequestParam("event_id") @Nullable String heldEventId,
      @RequestParam @Nullable String after,
      @RequestParam(defaultValue = "100") int limit) {
    WindowFilter filter = new WindowFilter(source, rule, key, entityId, eventType, heldEventId);
    Search search = soonestFirst("pending_events", after).showing(READABLE_COLUMNS);
    if (ids != null) {
      lookUp(ids, search);
    }
    return database.transaction(
        sql ->
            filter
                .narrow(search, sql)
                .page(
                    sql,
                    limit,
                    row -> window(row, EventColumns.read(row), null),
                    PendingApi::cursorOf));
  }

  @Operation(summary = "Count open windows, and give a bound for flushing or cancelling just those")
  @Requires(Role.VIEWER)
  @GetMapping("/count")
  Counted countWindows(
      @RequestParam @Nullable String source,
      @RequestParam @Nullable String rule,
      @RequestParam @Nullable String key,
      @RequestParam("entity_id") @Nullable String entityId,
      @RequestParam("event_type") @Nullable String eventType,
      @RequestParam("event_id") @Nullable String heldEventId) {
    WindowFilter filter = new WindowFilter(source, rule, key, entityId, eventType, heldEventId);
    return filter.count(database);
  }

  @Operation(summary = "Show an open window, with the data that it would release now")
  @Requires(Role.VIEWER)
  @GetMapping("/{id}")
  OpenWindow showWindow(@PathVariable UUID id) {
    Optional<WindowReader.Preview> release = pipeline.windows().preview(id);
    return release
        .flatMap(
            preview ->
                database.transaction(
                    sql ->
                        sql.first(
                            "SELECT * FROM pending_events WHERE " + WindowId.MATCHES,
                            row -> window(row, preview.event(), preview.releases()),
                            WindowId.arguments(id))))
        .orElseThrow(
            () -> Problem.notFound("no such window is open; it may have closed meanwhile"));
  }

  @Operation(summary = "Close windows now, and release what they hold")
  @Requires(Role.OPERATOR)
  @PostMapping("/flush")
  Closed flush(@RequestAttribute Caller caller, @RequestBody Windows windows) {
    return close(
        windows, pipeline.windows().recording(caller.act("flush", windows.describe()))::flush);
  }

  @Operation(summary = "Discard windows, and the events that they hold")
  @Requires(Role.OPERATOR)
  @PostMapping("/cancel")
  Closed cancel(@RequestAttribute Caller caller, @RequestBody Windows windows) {
    return close(
        windows, pipeline.windows().recording(caller.act("cancel", windows.describe()))::cancel);
  }

  private Closed close(Windows windows, ToIntFunction<List<UUID>> how) {
    WindowFilter filter = windows.matching;
    if (filter == null) {
      return new Closed(how.applyAsInt(checked(windows.ids)), null);
    }
    if (windows.ids != null) {
      throw new InvalidInputException("give either ids or matching, not both");
    }
    if (windows.after == null) {
      return closeMatching(filter, windows.bound, database.transaction(Sql::now), null, how);
    }
    String[] beganAndCursor = windows.after.split("_", 2);
    if (beganAndCursor.length < 2) {
      throw PageCursor.unreadable();
    }
    return closeMatching(
        filter, windows.bound, Times.instant(beganAndCursor[0]), beganAndCursor[1], how);
  }

  /** Skips windows that opened after {@code began}, since the caller cannot have seen them. */
  private Closed closeMatching(
      WindowFilter filter,
      @Nullable String bound,
      Instant began,
      @Nullable String after,
      ToIntFunction<List<UUID>> how) {
    long deadline = System.nanoTime() + LONGEST_CALL.toNanos();
    int count = 0;
    String next = after;
    do {
      Search search =
          soonestFirst(WITHOUT_DATA, next)
              .filter("serial < ?::bigint", String.valueOf(WindowId.firstSerialAt(began)));
      if (bound != null) {
        filter.within(bound, search);
      }
      Page<UUID> page =
          database.transaction(
              sql ->
                  filter
                      .narrow(search, sql)
                      .page(sql, MAX_IDS, WindowId::of, PendingApi::cursorOf));
      count += page.items().isEmpty() ? 0 : how.applyAsInt(page.items());
      next = page.next();
    } while (next != null && System.nanoTime() - deadline < 0);
    return new Closed(count, next == null ? null : began + "_" + next);
  }

  /** Orders windows by {@code wake_at}, which is roughly the order in which they close. */
  private static Search soonestFirst(String rows, @Nullable String after) {
    PageCursor start = PageCursor.after(after);
    return new Search(rows, "wake_at, id")
        .within("wake_at >= ? AND (wake_at > ? OR id > ?)", start.time(), start.time(), start.id());
  }

  private static void lookUp(List<UUID> ids, Search search) {
    if (ids.isEmpty() || ids.size() > MAX_LOOKED_UP || ids.stream().anyMatch(Objects::isNull)) {
      throw new InvalidInputException("id must list from 1 to " + MAX_LOOKED_UP + " windows");
    }
    search.lookUp(
        "(" + String.join(" OR ", Collections.nCopies(ids.size(), WindowId.MATCHES)) + ")",
        ids.stream().map(WindowId::arguments).flatMap(Arrays::stream).toArray());
  }

  private static String cursorOf(Row row) {
    return new PageCursor(row.instant("wake_at"), row.uuid("id")).toString();
  }

  private static OpenWindow window(Row row, Event held, @Nullable Boolean releases) {
    return new OpenWindow(
        WindowId.of(row),
        row.text("source"),
        row.text("rule"),
        row.text("key"),
        row.text("strategy"),
        row.number("count"),
        row.instant("first_seen_at"),
        row.instant("last_seen_at"),
        row.instant("flush_at"),
        row.textOrNull("waiting_for"),
        releases,
        held.id(),
        held.type(),
        held.entityId(),
        held.data(),
        held.meta());
  }
}
