package dev.lull.app.admin;

import dev.lull.app.admin.QuarantineRepository.QuarantinedWindow;
import dev.lull.engine.Pipeline;
import dev.lull.engine.promote.WindowControl;
import dev.lull.engine.window.Quarantine;
import dev.lull.support.config.Role;
import dev.lull.support.database.Database;
import dev.lull.support.text.InvalidInputException;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Quarantined windows")
@RestController
@RequestMapping("/api/quarantined")
class QuarantineApi {

  private final Database database;
  private final Pipeline pipeline;
  private final QuarantineRepository quarantine;

  /** Either {@code ids}, or {@code all} with perhaps the {@code bound} of a count. */
  record Quarantined(@Nullable List<UUID> ids, @Nullable Boolean all, @Nullable String bound) {}

  QuarantineApi(Database database, Pipeline pipeline, QuarantineRepository quarantine) {
    this.database = database;
    this.pipeline = pipeline;
    this.quarantine = quarantine;
  }

  @Operation(summary = "List the windows that could not be closed and were set aside, oldest first")
  @Requires(Role.VIEWER)
  @GetMapping
  Page<QuarantinedWindow> listQuarantined(
      @RequestParam @Nullable String after, @RequestParam(defaultValue = "100") int limit) {
    PageCursor start = PageCursor.after(after);
    Page.checkLimit(limit);
    List<QuarantinedWindow> found =
        database.transaction(sql -> quarantine.findAfter(start.time(), start.id(), limit));
    if (found.size() < limit) {
      return new Page<>(found, null);
    }
    QuarantinedWindow last = found.get(limit - 1);
    return new Page<>(found, new PageCursor(last.quarantinedAt(), last.id()).toString());
  }

  @Operation(
      summary =
          "Try again to release quarantined windows. Those that fail again stay, and are not counted")
  @Requires(Role.OPERATOR)
  @PostMapping("/retry")
  SinksApi.Count retryQuarantined(
      @RequestAttribute Caller caller, @RequestBody Quarantined windows) {
    List<UUID> ids = ids(windows);
    return new SinksApi.Count(control(caller, "retry", ids).retryQuarantined(ids));
  }

  @Operation(summary = "Discard quarantined windows, and the events that they hold")
  @Requires(Role.OPERATOR)
  @PostMapping("/discard")
  SinksApi.Count discardQuarantined(
      @RequestAttribute Caller caller, @RequestBody Quarantined windows) {
    List<UUID> ids = ids(windows);
    return new SinksApi.Count(control(caller, "discard", ids).discardQuarantined(ids));
  }

  @Operation(summary = "Count quarantined windows, and give a bound for acting on just those")
  @Requires(Role.MONITOR)
  @GetMapping("/count")
  Counted countQuarantined() {
    return database.transaction(
        sql ->
            sql.one(
                "SELECT count(*), max(quarantined_at) AS latest FROM quarantined_windows",
                Counted::read));
  }

  private WindowControl control(Caller caller, String action, List<UUID> ids) {
    return pipeline
        .windows()
        .recording(caller.act(action, PendingApi.describeIds("quarantined", ids)));
  }

  private List<UUID> ids(Quarantined windows) {
    if (!Boolean.TRUE.equals(windows.all)) {
      return PendingApi.checked(windows.ids);
    }
    if (windows.ids != null) {
      throw new InvalidInputException("give either ids or all, not both");
    }
    Instant latest = Counted.latest(windows.bound);
    return database.transaction(sql -> Quarantine.ids(sql, latest));
  }
}
