package dev.lull.source.fetch;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.event.Incoming;
import dev.lull.support.database.Columns;
import dev.lull.support.database.StatementBatch;
import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What a session has noted since its last commit, and the statements that store it. */
final class Changes {

  private static final int MAX_WARNINGS = 100;

  /** What an event or a snapshot takes in the heap beside its text. */
  private static final int OVERHEAD = 300;

  /** One without a value is to be deleted. */
  record Snapshot(String key, @Nullable String entity, @Nullable Json value) {}

  /** One that says nothing is to be withdrawn. */
  record Warning(String subject, String what, String advice) {}

  final List<Incoming> events = new ArrayList<>();
  final NavigableMap<String, Snapshot> snapshots = new TreeMap<>();
  final Map<String, Warning> warnings = new LinkedHashMap<>();
  @Nullable Json cursor;
  @Nullable FetchResult outcome;
  long size;

  void add(Incoming event) {
    events.add(event);
    size += event.event().size() + OVERHEAD;
  }

  void add(Snapshot snapshot) {
    snapshots.put(snapshot.key, snapshot);
    size += (snapshot.value == null ? 0 : snapshot.value.length()) + OVERHEAD;
  }

  List<Warning> raised() {
    return warnings.values().stream().filter(warning -> !warning.what.isEmpty()).toList();
  }

  boolean isEmpty() {
    return size == 0 && warnings.isEmpty() && cursor == null && outcome == null;
  }

  /** Adds the statements for all but the events. The source's row must be locked by then. */
  void addTo(StatementBatch trip, int fetcher) {
    if (cursor != null) {
      trip.update("UPDATE fetchers SET cursor = ?::json WHERE id = ?", cursor.toString(), fetcher);
    }
    if (outcome != null) {
      outcome.addTo(trip, fetcher);
    }
    addSnapshots(trip, fetcher);
    if (!warnings.isEmpty()) {
      addWarnings(trip, fetcher);
    }
  }

  private void addSnapshots(StatementBatch trip, int fetcher) {
    List<Snapshot> gone = snapshots.values().stream().filter(it -> it.value == null).toList();
    List<Snapshot> kept = snapshots.values().stream().filter(it -> it.value != null).toList();
    if (!gone.isEmpty()) {
      trip.update(
          "DELETE FROM snapshots WHERE fetcher_id = ? AND key = ANY (?::text[])",
          fetcher,
          Columns.of(gone).text(Snapshot::key));
    }
    if (!kept.isEmpty()) {

      trip.update(
          """
          INSERT INTO snapshots SELECT ?, unnest(?::text[]), nullif(unnest(?::text[]), '')::uuid, unnest(?::json[])
          ON CONFLICT (fetcher_id, key) DO UPDATE SET entity = excluded.entity, value = excluded.value
          """,
          fetcher,
          Columns.of(kept)
              .text(Snapshot::key)
              .text(it -> it.entity == null ? "" : Text.fingerprint(it.entity).toString())
              .json(it -> requireNonNull(it.value)));
    }
  }

  private void addWarnings(StatementBatch trip, int fetcher) {
    trip.update(
        "DELETE FROM fetch_warnings WHERE fetcher_id = ? AND subject = ANY (?::uuid[])",
        fetcher,
        Columns.of(warnings.keySet()).uuid(Text::fingerprint));
    trip.update(
        """
        INSERT INTO fetch_warnings
        SELECT ?, subject, clock_timestamp(), what, advice
        FROM unnest(?::uuid[], ?::text[], ?::text[]) AS given (subject, what, advice)
        """,
        fetcher,
        Columns.of(raised())
            .uuid(it -> Text.fingerprint(it.subject))
            .text(Warning::what)
            .text(Warning::advice));
    trip.update(
        """
        DELETE FROM fetch_warnings WHERE fetcher_id = ? AND (at < now() - interval '7 days'
          OR subject = ANY (ARRAY(SELECT subject FROM fetch_warnings WHERE fetcher_id = ? ORDER BY at DESC OFFSET ?)))
        """,
        fetcher,
        fetcher,
        MAX_WARNINGS);
  }
}
