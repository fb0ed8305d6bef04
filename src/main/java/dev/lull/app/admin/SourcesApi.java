package dev.lull.app.admin;

import dev.lull.source.fetch.FetchStatus;
import dev.lull.source.fetch.Fetchers;
import dev.lull.source.fetch.SlotStatus;
import dev.lull.source.postgres.ReplicationSlots;
import dev.lull.support.config.Role;
import dev.lull.support.database.Database;
import dev.lull.support.http.Problem;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Sources")
@RestController
@RequestMapping("/api/sources")
class SourcesApi {

  private final Database database;
  private final Fetchers fetchers;

  record Asked(String source) {}

  /**
   * @param note what is left for the operator to do, if the source's slot could not be dropped
   */
  record Reset(String source, @Nullable String note) {}

  SourcesApi(Database database, Fetchers fetchers) {
    this.database = database;
    this.fetchers = fetchers;
  }

  @Operation(summary = "Have a source that fetches poll now, or try again now if it is failing")
  @Requires(Role.OPERATOR)
  @PostMapping("/{source}/poll")
  Asked pollSource(@RequestAttribute Caller caller, @PathVariable String source) {
    requireFound(source, fetchers.poll(source, caller.act("poll", "source " + source)));
    return new Asked(source);
  }

  @Operation(
      summary = "Delete a source's cursor, snapshots, warnings and slot, so that it starts afresh")
  @Requires(Role.ADMIN)
  @PostMapping("/{source}/reset")
  Reset resetSource(@RequestAttribute Caller caller, @PathVariable String source) {
    SlotStatus slot =
        database.transaction(FetchStatus::read).getOrDefault(source, FetchStatus.NEW).slot();
    requireFound(source, fetchers.reset(source, caller.act("reset", "source " + source)));
    return new Reset(
        source,
        slot == null
            ? null
            : ReplicationSlots.drop(slot, fetchers.lastConfigured(source)).orElse(null));
  }

  private static void requireFound(String source, boolean found) {
    if (!found) {
      throw Problem.notFound("there is no source \"" + source + "\" that fetches");
    }
  }
}
