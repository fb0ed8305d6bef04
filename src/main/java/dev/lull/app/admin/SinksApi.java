package dev.lull.app.admin;

import static java.util.Objects.requireNonNullElse;

import dev.lull.engine.history.EventColumns;
import dev.lull.engine.history.EventLog;
import dev.lull.engine.history.ReleaseTimes;
import dev.lull.sink.delivery.operator.SinkControl;
import dev.lull.sink.delivery.operator.SinkStatuses;
import dev.lull.sink.delivery.queue.FailedAttempts;
import dev.lull.support.config.Role;
import dev.lull.support.database.Database;
import dev.lull.support.database.Sql;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Times;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Instant;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Sinks")
@RestController
@RequestMapping("/api/sinks")
class SinksApi {

  private final Database database;
  private final Installation installation;
  private final SinkControl control;

  record Paused(boolean paused) {}

  record Count(long count) {}

  /** Ids are inclusive. {@code since} is too, and {@code until} is not. A dry run only counts. */
  record ReplayRequest(
      @Nullable Long fromId,
      @Nullable Long toId,
      @Nullable String since,
      @Nullable String until,
      @Nullable Boolean dryRun) {}

  record DeadLetter(
      String sink,
      int attempts,
      String lastError,
      Instant diedAt,
      @Nullable Json request,
      Json event) {}

  SinksApi(Database database, Installation installation, SinkControl control) {
    this.database = database;
    this.installation = installation;
    this.control = control;
  }

  @Operation(summary = "List sinks with their backlogs")
  @Requires(Role.MONITOR)
  @GetMapping
  Page<SinkStatuses.SinkStatus> listSinks() {
    return new Page<>(database.transaction(installation.sinkStatuses()::read), null);
  }

  @Operation(summary = "Stop delivering; events keep queueing")
  @Requires(Role.OPERATOR)
  @PostMapping("/{sink}/pause")
  Paused pause(@RequestAttribute Caller caller, @PathVariable String sink) {
    recording(caller, "pause", sink, null).setPaused(sink, true);
    return new Paused(true);
  }

  @Operation(summary = "Deliver again")
  @Requires(Role.OPERATOR)
  @PostMapping("/{sink}/resume")
  Paused resume(@RequestAttribute Caller caller, @PathVariable String sink) {
    recording(caller, "resume", sink, null).setPaused(sink, false);
    return new Paused(false);
  }

  @Operation(
      summary =
          "Delete a sink that is no longer configured, and its backlog; repeat while more is true")
  @Requires(Role.ADMIN)
  @DeleteMapping("/{sink}")
  SinkControl.Progress deleteSink(@RequestAttribute Caller caller, @PathVariable String sink) {
    return recording(caller, "delete", sink, null).delete(sink);
  }

  @Operation(summary = "Deliver a range of ids or of time again")
  @Requires(Role.OPERATOR)
  @PostMapping("/{sink}/replay")
  SinkControl.Range replay(
      @RequestAttribute Caller caller,
      @PathVariable String sink,
      @RequestBody ReplayRequest range) {
    if (range.fromId == null && range.since == null) {
      throw new InvalidInputException("say where the replay starts, with from_id or since");
    }
    long from =
        Math.max(
            requireNonNullElse(range.fromId, 1L),
            range.since == null ? 1 : find(ReleaseTimes::firstSince, range.since));
    long to =
        Math.min(
            requireNonNullElse(range.toId, Long.MAX_VALUE),
            range.until == null ? Long.MAX_VALUE : find(ReleaseTimes::lastBefore, range.until));
    return Boolean.TRUE.equals(range.dryRun)
        ? control.planReplay(sink, from, to)
        : control
            .recording(
                caller.act(
                    "replay",
                    "sink %s, from event %d%s"
                        .formatted(sink, from, to == Long.MAX_VALUE ? "" : " to " + to)))
            .replay(sink, from, to);
  }

  @Operation(
      summary =
          "Make a dead letter of an event that waits or is being retried, so that its entity moves on")
  @Requires(Role.OPERATOR)
  @PostMapping("/{sink}/skip")
  Count skip(@RequestAttribute Caller caller, @PathVariable String sink, @RequestParam long event) {
    recording(caller, "skip", sink, event).skip(sink, event);
    return new Count(1);
  }

  @Operation(summary = "List a sink's last attempts, newest first")
  @Requires(Role.VIEWER)
  @GetMapping("/{sink}/attempts")
  Page<SinkStatuses.RecentAttempt> listAttempts(@PathVariable String sink) {
    return new Page<>(
        database.transaction(sql -> SinkStatuses.recent(sql, SinkControl.idOf(sql, sink))), null);
  }

  @Operation(summary = "List dead letters, newest event first")
  @Requires(Role.VIEWER)
  @GetMapping("/{sink}/dead")
  Page<DeadLetter> listDead(
      @PathVariable String sink,
      @RequestParam @Nullable Long after,
      @RequestParam(defaultValue = "100") int limit) {
    return database.transaction(
        sql -> {
          int sinkId = SinkControl.idOf(sql, sink);
          return new Search(EventLog.joinedTo(FailedAttempts.DEAD_LETTERS), "event DESC")
              .within(
                  "sink_id = ? AND event < ?", sinkId, requireNonNullElse(after, Long.MAX_VALUE))
              .page(
                  sql,
                  limit,
                  row ->
                      new DeadLetter(
                          sink,
                          row.integer("attempts"),
                          row.text("last_error"),
                          row.instant("died_at"),
                          row.jsonOrNull("request"),
                          EventColumns.envelope(row).toJson()),
                  row -> row.text("event"));
        });
  }

  @Operation(
      summary =
          "Count dead letters and those that a newer delivered event has overtaken, and give a bound for acting on just the counted ones")
  @Requires(Role.MONITOR)
  @GetMapping("/{sink}/dead/count")
  DeadLetterCount countDead(@PathVariable String sink, @RequestParam @Nullable Long event) {
    return database.transaction(
        sql -> DeadLetterCount.read(sql, SinkControl.idOf(sql, sink), event));
  }

  @Operation(summary = "Queue one dead letter again, or all of them")
  @Requires(Role.OPERATOR)
  @PostMapping("/{sink}/dead/retry")
  Count retryDead(
      @RequestAttribute Caller caller,
      @PathVariable String sink,
      @RequestParam @Nullable Long event,
      @RequestParam @Nullable String bound) {
    return new Count(
        recording(caller, "retry", sink, event).retryDead(sink, event, Counted.latest(bound)));
  }

  @Operation(summary = "Discard one dead letter, or all of them; repeat while more is true")
  @Requires(Role.OPERATOR)
  @DeleteMapping("/{sink}/dead")
  SinkControl.Progress discardDead(
      @RequestAttribute Caller caller,
      @PathVariable String sink,
      @RequestParam @Nullable Long event,
      @RequestParam @Nullable String bound) {
    return recording(caller, "discard", sink, event)
        .discardDead(sink, event, Counted.latest(bound));
  }

  private SinkControl recording(Caller caller, String action, String sink, @Nullable Long event) {
    return control.recording(
        caller.act(action, "sink " + sink + (event == null ? "" : ", event " + event)));
  }

  private long find(BiFunction<Sql, Instant, Long> id, String time) {
    return database.transaction(sql -> id.apply(sql, Times.instant(time)));
  }
}
