package dev.lull.source.fetch;

import dev.lull.support.database.Row;
import dev.lull.support.database.Sql;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a source that fetches is doing, as every node sees it.
 *
 * @param lastSuccessAt when it was last up to date, which is now while it is connected
 * @param nextAt the time of its next poll or try
 * @param error why it is failing
 * @param advice what to do about that
 * @param warnings newest first
 * @param slot null unless the source has a replication slot
 */
public record FetchStatus(
    State state,
    @Nullable Instant lastSuccessAt,
    @Nullable Instant nextAt,
    @Nullable Instant failingSince,
    @Nullable String error,
    @Nullable String advice,
    List<Warning> warnings,
    @Nullable SlotStatus slot) {

  /** The status of a source that no node has started yet. */
  public static final FetchStatus NEW =
      new FetchStatus(State.STARTING, null, null, null, null, null, List.of(), null);

  public enum State {
    /** It is connecting, or making its first poll. */
    STARTING,
    POLLING,
    CONNECTED,
    FAILING;

    public boolean isUp() {
      return this == POLLING || this == CONNECTED;
    }
  }

  /** Something that the source could not fetch, though it goes on. */
  public record Warning(Instant at, String what, String advice) {}

  /** The statuses by the sources' names. */
  public static Map<String, FetchStatus> read(Sql sql) {
    Map<Long, List<Warning>> warnings = new HashMap<>();
    sql.forEach(
        "SELECT * FROM fetch_warnings WHERE at > now() - interval '7 days' ORDER BY at DESC",
        row ->
            warnings
                .computeIfAbsent(row.number("fetcher_id"), id -> new ArrayList<>())
                .add(new Warning(row.instant("at"), row.text("what"), row.text("advice"))));
    Map<String, FetchStatus> statuses = new HashMap<>();
    sql.forEach(
        """
        SELECT id, source, state, last_success_at, next_at, failing_since, error, advice, slot, now() AS now,
               EXISTS (SELECT FROM nodes WHERE id = f.node AND alive_until > clock_timestamp()) AS runs
        FROM fetchers f
        """,
        row ->
            statuses.put(
                row.text("source"), of(row, warnings.getOrDefault(row.number("id"), List.of()))));
    return statuses;
  }

  private static FetchStatus of(Row row, List<Warning> warnings) {
    State stored = State.valueOf(row.text("state").toUpperCase(Locale.ROOT));
    State state = stored == State.CONNECTED && !row.flag("runs") ? State.STARTING : stored;
    return new FetchStatus(
        state,
        row.instantOrNull(state == State.CONNECTED ? "now" : "last_success_at"),
        row.instantOrNull("next_at"),
        row.instantOrNull("failing_since"),
        row.textOrNull("error"),
        row.textOrNull("advice"),
        warnings,
        Optional.ofNullable(row.jsonOrNull("slot")).map(SlotStatus::read).orElse(null));
  }
}
