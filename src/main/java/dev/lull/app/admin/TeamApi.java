package dev.lull.app.admin;

import static java.util.Objects.requireNonNullElse;

import dev.lull.support.config.Role;
import dev.lull.support.database.Database;
import dev.lull.support.database.Row;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Team")
@RestController
@RequestMapping("/api")
class TeamApi {

  private final Database database;

  record AuditRecord(long id, Instant at, String by, String action, String target, long count) {}

  TeamApi(Database database) {
    this.database = database;
  }

  @Operation(summary = "The name and role of the token that makes this call")
  @Requires(Role.MONITOR)
  @GetMapping("/me")
  Caller me(@RequestAttribute Caller caller) {
    return caller;
  }

  @Operation(summary = "List the acts that changed something, newest first")
  @Requires(Role.VIEWER)
  @GetMapping("/audit")
  Page<AuditRecord> listAudit(
      @RequestParam @Nullable String by,
      @RequestParam @Nullable String action,
      @RequestParam @Nullable Long after,
      @RequestParam(defaultValue = "100") int limit) {
    Search search =
        new Search("(SELECT *, 0 AS size FROM audit) audit", "id DESC")
            .within("id < ?", requireNonNullElse(after, Long.MAX_VALUE))
            .filter("caller = ?", by)
            .filter("action = ?", action);
    return database.transaction(
        sql -> search.page(sql, limit, TeamApi::read, row -> row.text("id")));
  }

  private static AuditRecord read(Row row) {
    return new AuditRecord(
        row.number("id"),
        row.instant("at"),
        row.text("caller"),
        row.text("action"),
        row.text("target"),
        row.number("count"));
  }
}
