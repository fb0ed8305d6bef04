package dev.lull.admin;

import dev.lull.database.Database;
import dev.lull.database.Row;
import dev.lull.pipeline.Pipeline;
import dev.lull.text.InvalidInputException;
import dev.lull.window.Quarantine;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Quarantined windows")
@RestController
@RequestMapping("/api/quarantined")
class QuarantineApi {

  private static final PageOrder ORDER = new PageOrder("quarantined_at", "window_id");

  /** What a window holds may be what is wrong with it, so a list reads none of that. */
  private static final String WITHOUT_DATA =
      """
      (SELECT window_id, quarantined_at, reason, source, rule, key, entity_id, event_type, count, 0 AS size
       FROM quarantined_windows) windows""";

  private final Database database;
  private final Pipeline pipeline;

  record QuarantinedWindow(
      UUID id,
      String source,
      String rule,
      String key,
      @Nullable String entityId,
      String eventType,
      long count,
      Instant quarantinedAt,
      String reason) {}

  /** Either {@code ids} or {@code all}. */
  record Quarantined(@Nullable List<UUID> ids, @Nullable Boolean all) {}

  QuarantineApi(Database database, Pipeline pipeline) {
    this.database = database;
    this.pipeline = pipeline;
  }

  @Operation(summary = "List the windows that could not be closed and were set aside, oldest first")
  @GetMapping
  Page<QuarantinedWindow> listQuarantined(
      @RequestParam @Nullable String after, @RequestParam(defaultValue = "100") int limit) {
    return database.transaction(
        sql ->
            ORDER
                .search(WITHOUT_DATA, after)
                .page(sql, limit, QuarantineApi::window, ORDER::placeOf));
  }

  @Operation(
      summary =
          "Try again to release quarantined windows. Those that fail again stay, and are not counted")
  @PostMapping("/retry")
  PendingApi.Counted retryQuarantined(@RequestBody Quarantined windows) {
    return new PendingApi.Counted(pipeline.retryQuarantined(ids(windows)));
  }

  @Operation(summary = "Discard quarantined windows, and the events that they hold")
  @PostMapping("/discard")
  PendingApi.Counted discardQuarantined(@RequestBody Quarantined windows) {
    return new PendingApi.Counted(pipeline.discardQuarantined(ids(windows)));
  }

  private List<UUID> ids(Quarantined windows) {
    if (!Boolean.TRUE.equals(windows.all)) {
      return PendingApi.checked(windows.ids);
    }
    if (windows.ids != null) {
      throw new InvalidInputException("give either ids or all, not both");
    }
    return database.transaction(Quarantine::ids);
  }

  private static QuarantinedWindow window(Row row) {
    return new QuarantinedWindow(
        row.uuid("window_id"),
        row.text("source"),
        row.text("rule"),
        row.text("key"),
        row.textOrNull("entity_id"),
        row.text("event_type"),
        row.number("count"),
        row.instant("quarantined_at"),
        row.text("reason"));
  }
}
