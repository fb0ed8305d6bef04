package dev.lull.app.admin;

import dev.lull.engine.Pipeline;
import dev.lull.engine.watch.Outages;
import dev.lull.engine.watch.WatchedKeys;
import dev.lull.rules.watch.WatchKey;
import dev.lull.rules.watch.WatchState;
import dev.lull.support.config.Role;
import dev.lull.support.database.Database;
import dev.lull.support.database.Row;
import dev.lull.support.database.Sql;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Watches")
@RestController
@RequestMapping("/api/watches")
class WatchesApi {

  /** Marks the cursor of a list that has come to the waiting keys. */
  private static final String AMONG_WAITING = "waiting_";

  private static final String COLUMNS =
      "id, wake_at, fired_at, outages, source, watch, key, state, readable(coalesce(data, 'null')) AS data";

  private final Database database;
  private final Pipeline pipeline;

  /**
   * @param state waiting or fired
   * @param firstSeenAt null for an expected key that has never reported
   * @param dueAt when the key fires, or fires again, if no event comes
   */
  record WatchedKey(
      UUID id,
      String source,
      String watch,
      @Nullable String strategy,
      String key,
      String state,
      long count,
      @Nullable Instant firstSeenAt,
      @Nullable Instant lastSeenAt,
      @Nullable Instant dueAt,
      @Nullable Instant firedAt,
      Json data) {}

  record WatchedKeyIds(@Nullable List<UUID> ids) {}

  record Cancelled(int count) {}

  private record Selection(@Nullable String source, @Nullable String watch, @Nullable String key) {}

  WatchesApi(Database database, Pipeline pipeline) {
    this.database = database;
    this.pipeline = pipeline;
  }

  @Operation(
      summary =
          "List watched keys: the fired ones, newest first, and then those that wait, roughly the soonest first")
  @Requires(Role.VIEWER)
  @GetMapping
  Page<WatchedKey> listWatchedKeys(
      @RequestParam @Nullable String source,
      @RequestParam @Nullable String watch,
      @RequestParam @Nullable String state,
      @RequestParam @Nullable String key,
      @RequestParam @Nullable String after,
      @RequestParam(defaultValue = "100") int limit) {
    if (state != null && !List.of("waiting", "fired").contains(state)) {
      throw new InvalidInputException("state must be waiting or fired");
    }
    Selection selection = new Selection(source, watch, key);
    return database.snapshot(
        sql -> {
          if (after != null && after.startsWith(AMONG_WAITING)) {
            return waiting(sql, selection, after.substring(AMONG_WAITING.length()), limit);
          }
          if ("waiting".equals(state)) {
            return waiting(sql, selection, after, limit);
          }
          Page<WatchedKey> fired = fired(sql, selection, after, limit);
          if (state != null || fired.next() != null) {
            return fired;
          }
          Page<WatchedKey> rest = waiting(sql, selection, null, limit - fired.items().size());
          return new Page<>(
              Stream.concat(fired.items().stream(), rest.items().stream()).toList(), rest.next());
        });
  }

  @Operation(summary = "Stop watching keys until their next events. Nothing is released for them")
  @Requires(Role.OPERATOR)
  @PostMapping("/cancel")
  Cancelled cancelWatchedKeys(@RequestBody WatchedKeyIds keys, @RequestAttribute Caller caller) {
    List<UUID> ids = keys.ids;
    if (ids == null || ids.size() > PendingApi.MAX_IDS || ids.stream().anyMatch(Objects::isNull)) {
      throw new InvalidInputException(
          "ids must list up to " + PendingApi.MAX_IDS + " watched keys");
    }
    return new Cancelled(
        pipeline.cancelWatches(ids, caller.act("watches cancel", "watched keys by id")));
  }

  private Page<WatchedKey> fired(Sql sql, Selection selection, @Nullable String after, int limit) {
    Search search =
        new Search("watched_keys", "fired_at DESC, id DESC").within("fired_at IS NOT NULL");
    if (after != null) {
      PageCursor start = PageCursor.after(after);
      search.within(
          "fired_at <= ? AND (fired_at < ? OR id < ?)", start.time(), start.time(), start.id());
    }
    return page(sql, search, selection, limit, row -> cursor(row, "fired_at"));
  }

  private Page<WatchedKey> waiting(
      Sql sql, Selection selection, @Nullable String after, int limit) {
    PageCursor start = PageCursor.after(after);
    Search search =
        new Search("watched_keys", "wake_at, id")
            .within(
                "wake_at >= ? AND (wake_at > ? OR id > ?)", start.time(), start.time(), start.id())
            .filter("(fired_at IS NULL) = ?::boolean", "true");
    return page(sql, search, selection, limit, row -> AMONG_WAITING + cursor(row, "wake_at"));
  }

  private Page<WatchedKey> page(
      Sql sql, Search search, Selection selection, int limit, Function<Row, String> cursor) {
    search.filter("source = ?", selection.source).filter("watch = ?", selection.watch);
    if (selection.key != null) {
      search.lookUp("id = ANY (?)", WatchedKeys.idsOf(sql, selection.key));
    }
    Outages outages = new Outages(sql);
    return search
        .showing(COLUMNS)
        .page(sql, limit, row -> watchedKey(row, outages.stateOf(row)), cursor);
  }

  private static String cursor(Row row, String time) {
    return new PageCursor(row.instant(time), row.uuid("id")).toString();
  }

  private WatchedKey watchedKey(Row row, WatchState state) {
    WatchKey key =
        new WatchKey(row.uuid("id"), row.text("source"), row.text("watch"), row.text("key"));
    return new WatchedKey(
        key.id(),
        key.source(),
        key.watch(),
        pipeline.watchOf(key).map(watch -> Text.word(watch.kind().cause())).orElse(null),
        key.key(),
        state.isFired() ? "fired" : "waiting",
        state.count(),
        state.firstSeenAt(),
        state.lastSeenAt(),
        state.timer().firesAt(),
        state.firedAt(),
        row.json("data"));
  }
}
