package dev.lull.app.admin;

import static java.util.Objects.requireNonNullElse;

import dev.lull.app.admin.SeenIdRepository.SeenId;
import dev.lull.engine.history.EventColumns;
import dev.lull.engine.history.ReleaseTimes;
import dev.lull.engine.retention.EventSummaries;
import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.Event;
import dev.lull.sink.delivery.operator.Journeys;
import dev.lull.source.LullFormat;
import dev.lull.support.config.Role;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Database;
import dev.lull.support.database.Row;
import dev.lull.support.database.Sql;
import dev.lull.support.http.Problem;
import dev.lull.support.json.Json;
import dev.lull.support.text.Times;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Events")
@RestController
@RequestMapping("/api")
class EventsApi {

  private final Database database;
  private final Installation installation;
  private final SeenIdRepository seenIds;

  record Journey(Json event, List<Journeys.Standing> sinks) {}

  record Rejected(
      long id,
      Instant createdAt,
      String source,
      String rule,
      String reason,
      String eventId,
      String eventType,
      @Nullable String entityId,
      @Nullable Instant occurredAt,
      Json data,
      Json meta) {}

  EventsApi(Database database, Installation installation, SeenIdRepository seenIds) {
    this.seenIds = seenIds;
    this.database = database;
    this.installation = installation;
  }

  @Operation(summary = "Search released events, newest first")
  @Requires(Role.VIEWER)
  @GetMapping("/events")
  Page<Json> searchEvents(
      @RequestParam @Nullable String source,
      @RequestParam("event_type") @Nullable String eventType,
      @RequestParam("entity_id") @Nullable String entityId,
      @RequestParam("event_id") @Nullable String eventId,
      @RequestParam @Nullable String since,
      @RequestParam @Nullable String until,
      @RequestParam @Nullable Long after,
      @RequestParam(defaultValue = "100") int limit) {
    Search search = new Search("events", "id DESC").filter("source = ?", source).type(eventType);
    if (entityId != null) {
      search.within(Sql.indexedEquals("entity_id"), entityId, entityId);
    }
    if (eventId != null) {
      List<String> edges = List.of(eventId, eventId + ":first", eventId + ":last");
      search.lookUp(
          "left(event_id, 100) COLLATE \"C\" = ANY (ARRAY(SELECT left(unnest(?), 100))) AND event_id = ANY (?)",
          Columns.of(edges).text(id -> id).text(id -> id));
    }
    return database.transaction(
        sql -> {
          if (since != null) {
            search.within("id >= ?", ReleaseTimes.firstSince(sql, Times.instant(since)));
          }
          long before = requireNonNullElse(after, Long.MAX_VALUE);
          if (until != null) {
            before = Math.min(before, ReleaseTimes.lastBefore(sql, Times.instant(until)) + 1);
          }
          if (source != null || eventType != null) {
            before = EventSummaries.searchBelow(sql, before, source, eventType);
          }
          search.within("id < ?", before);
          return search.page(
              sql, limit, row -> EventColumns.envelope(row).toJson(), row -> row.text("id"));
        });
  }

  @Operation(summary = "One event, with its state at each sink")
  @Requires(Role.VIEWER)
  @GetMapping("/events/{id}")
  Journey journey(@PathVariable long id) {
    return database.transaction(
        sql -> {
          Envelope envelope =
              sql.first("SELECT * FROM events WHERE id = ?", EventColumns::envelope, id)
                  .orElseThrow(() -> Problem.notFound("there is no event " + id));
          return new Journey(envelope.toJson(), installation.journeys().of(sql, envelope));
        });
  }

  @Operation(summary = "Search events that their rule could not judge, newest first")
  @Requires(Role.VIEWER)
  @GetMapping("/rejected")
  Page<Rejected> searchRejected(
      @RequestParam @Nullable String source,
      @RequestParam("event_type") @Nullable String eventType,
      @RequestParam("entity_id") @Nullable String entityId,
      @RequestParam("event_id") @Nullable String eventId,
      @RequestParam @Nullable Long after,
      @RequestParam(defaultValue = "100") int limit) {
    Search search =
        new Search("rejected_events", "id DESC")
            .within("id < ?", requireNonNullElse(after, Long.MAX_VALUE))
            .filter("source = ?", source)
            .lookUpText("entity_id", entityId)
            .lookUpText("event_id", eventId)
            .type(eventType);
    return database.transaction(
        sql -> search.page(sql, limit, EventsApi::rejected, row -> row.text("id")));
  }

  @Operation(
      summary = "Which sources accepted an event id, even if it was folded into another event")
  @Requires(Role.VIEWER)
  @GetMapping("/seen")
  Page<SeenId> findSeen(@RequestParam("event_id") String eventId) {
    List<UUID> hashes =
        installation.sources().stream()
            .map(source -> LullFormat.dedupeId(source.name(), eventId))
            .toList();
    return new Page<>(database.transaction(sql -> seenIds.findByHashes(hashes)), null);
  }

  private static Rejected rejected(Row row) {
    Event event = EventColumns.read(row);
    return new Rejected(
        row.number("id"),
        row.instant("created_at"),
        row.text("source"),
        row.text("rule"),
        row.text("reason"),
        event.id(),
        event.type(),
        event.entityId(),
        event.occurredAt(),
        event.data(),
        event.meta());
  }
}
