package dev.lull.app.admin;

import com.fasterxml.jackson.annotation.JsonAlias;
import dev.lull.engine.Pipeline;
import dev.lull.engine.audit.Act;
import dev.lull.engine.history.History;
import dev.lull.engine.history.HistoryItem;
import dev.lull.engine.retention.Eraser;
import dev.lull.engine.retention.Erasure;
import dev.lull.support.config.Role;
import dev.lull.support.database.Database;
import dev.lull.support.text.InvalidInputException;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "History")
@RestController
@RequestMapping("/api")
class HistoryApi {

  private final History history;
  private final Eraser eraser;
  private final Database database;
  private final Installation installation;
  private final Pipeline pipeline;

  /** {@code entity} is accepted as an alias, because the command's option is {@code --entity}. */
  record EraseRequest(
      @Nullable String source,
      @JsonAlias("entity") @Nullable String entityId,
      @Nullable Boolean dryRun) {}

  HistoryApi(
      History history,
      Eraser eraser,
      Database database,
      Installation installation,
      Pipeline pipeline) {
    this.history = history;
    this.eraser = eraser;
    this.database = database;
    this.installation = installation;
    this.pipeline = pipeline;
  }

  @Operation(summary = "What became of an event, or of an entity's latest events, oldest first")
  @Requires(Role.VIEWER)
  @GetMapping("/history")
  Page<HistoryItem> findHistory(
      @RequestParam @Nullable String source,
      @RequestParam("event_id") @Nullable String eventId,
      @RequestParam("entity_id") @Nullable String entityId,
      @RequestParam(defaultValue = "100") int limit) {
    Page.checkLimit(limit);
    if (eventId != null && entityId == null) {
      return explained(history.ofEvent(source, eventId));
    }
    if (entityId != null && eventId == null) {
      return explained(history.ofEntity(source, entityId, limit));
    }
    throw new InvalidInputException("give either event_id or entity_id");
  }

  @Operation(summary = "Remove an entity's data from every table, for good")
  @Requires(Role.ADMIN)
  @PostMapping("/erase")
  Erasure erase(@RequestAttribute Caller caller, @RequestBody EraseRequest request) {
    if (request.source == null || request.entityId == null || request.entityId.isEmpty()) {
      throw new InvalidInputException("say whose data to erase, with source and entity_id");
    }
    Act act =
        caller.act(
            "erase", "source " + request.source + ", entity " + Act.digest(request.entityId));
    return eraser.erase(request.source, request.entityId, Boolean.TRUE.equals(request.dryRun), act);
  }

  /** Adds to each event that no rule held the reason for that. */
  private Page<HistoryItem> explained(List<HistoryItem> items) {
    PassedEvents passed =
        database.transaction(sql -> new PassedEvents(sql, installation.rulesInForce(pipeline)));
    return new Page<>(items.stream().map(item -> explained(item, passed)).toList(), null);
  }

  private static HistoryItem explained(HistoryItem item, PassedEvents passed) {
    if (!item.fate().equals("released") || item.rule() != null || item.eventType() == null) {
      return item;
    }
    return passed
        .reason(item.source(), item.at(), item.eventType(), item.entityId())
        .map(item::adding)
        .orElse(item);
  }
}
