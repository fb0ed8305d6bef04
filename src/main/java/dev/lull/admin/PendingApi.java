package dev.lull.admin;

import dev.lull.coalesce.Rule;
import dev.lull.database.Columns;
import dev.lull.database.Database;
import dev.lull.database.Row;
import dev.lull.database.Sql;
import dev.lull.database.Tallies;
import dev.lull.event.Event;
import dev.lull.history.EventColumns;
import dev.lull.json.Json;
import dev.lull.pipeline.Pipeline;
import dev.lull.text.InvalidInputException;
import dev.lull.text.Times;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Open windows")
@RestController
@RequestMapping("/api/pending")
class PendingApi {

  private static final int MAX_IDS = 1000;

  private final Database database;
  private final Pipeline pipeline;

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
      String eventId,
      String eventType,
      @Nullable String entityId,
      Json data) {}

  record WindowIds(@Nullable List<UUID> ids) {}

  record Closed(int count) {}

  PendingApi(Database database, Pipeline pipeline) {
    this.database = database;
    this.pipeline = pipeline;
  }

  @Operation(summary = "List open windows, roughly the soonest to close first")
  @GetMapping
  Page<OpenWindow> listWindows(
      @RequestParam @Nullable String source,
      @RequestParam @Nullable String rule,
      @RequestParam @Nullable String key,
      @RequestParam("entity_id") @Nullable String entityId,
      @RequestParam("event_type") @Nullable String eventType,
      @RequestParam("event_id") @Nullable String heldEventId,
      @RequestParam @Nullable String after,
      @RequestParam(defaultValue = "100") int limit) {
    Search search =
        new Search("pending_events", "wake_at, id")
            .filter("source = ?", source)
            .filter("rule = ?", rule)
            .filter("event_id = ?", heldEventId)
            .type(eventType);
    if (entityId != null) {
      search.lookUp(Sql.indexedEquals("entity_id"), entityId, entityId);
    }
    if (after != null) {
      Matcher place = Pattern.compile("(.+)_([0-9a-f-]{36})").matcher(after);
      if (!place.matches()) {
        throw new InvalidInputException("after must be the \"next\" of an earlier page");
      }
      Instant wakeAt = Times.instant(place.group(1));
      search.within(
          "wake_at >= ? AND (wake_at > ? OR id::text > ? COLLATE \"C\")",
          wakeAt,
          wakeAt,
          place.group(2));
    }
    return database.transaction(
        sql -> {
          if (key != null) {
            search.lookUp(
                "id = ANY (?)",
                Columns.of(Tallies.openWindows(sql))
                    .uuid(open -> Rule.keyId(open.source(), open.rule(), key)));
          }
          return search.page(
              sql, limit, PendingApi::window, row -> row.instant("wake_at") + "_" + row.uuid("id"));
        });
  }

  @Operation(summary = "Close windows now, and release what they hold")
  @PostMapping("/flush")
  Closed flush(@RequestBody WindowIds windows) {
    return new Closed(pipeline.flush(checked(windows)));
  }

  @Operation(summary = "Discard windows, and the events that they hold")
  @PostMapping("/cancel")
  Closed cancel(@RequestBody WindowIds windows) {
    return new Closed(pipeline.cancel(checked(windows)));
  }

  private static List<UUID> checked(WindowIds windows) {
    if (windows.ids == null
        || windows.ids.size() > MAX_IDS
        || windows.ids.stream().anyMatch(Objects::isNull)) {
      throw new InvalidInputException("ids must list up to " + MAX_IDS + " windows");
    }
    return windows.ids;
  }

  private static OpenWindow window(Row row) {
    Event held = EventColumns.read(row);
    return new OpenWindow(
        row.uuid("id"),
        row.text("source"),
        row.text("rule"),
        row.text("key"),
        row.text("strategy"),
        row.number("count"),
        row.instant("first_seen_at"),
        row.instant("last_seen_at"),
        row.instant("flush_at"),
        held.id(),
        held.type(),
        held.entityId(),
        held.data());
  }
}
