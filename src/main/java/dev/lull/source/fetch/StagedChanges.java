package dev.lull.source.fetch;

import static java.util.Objects.requireNonNull;

import dev.lull.engine.ingest.Checkpoint;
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

/** What a session has staged since its last commit, and the statements that store it. */
final class StagedChanges {

  private static final int MAX_WARNINGS = 100;

  /** What an event or a snapshot takes in the heap beside its text. */
  private static final int OVERHEAD = 300;

  /** A snapshot to store, or to delete if the value is null. */
  record SnapshotChange(String key, @Nullable String entity, @Nullable Json value) {}

  /** A warning to raise, or to withdraw if its text is empty. */
  record WarningChange(String subject, String what, String advice) {}

  final List<Incoming> events = new ArrayList<>();
  final NavigableMap<String, SnapshotChange> snapshots = new TreeMap<>();
  final Map<String, WarningChange> warnings = new LinkedHashMap<>();
  final List<Checkpoint> statements = new ArrayList<>();
  @Nullable Json cursor;
  @Nullable FetchResult result;
  @Nullable SlotStatus slot;
  long size;

  void add(Incoming event) {
    events.add(event);
    size += event.event().size() + OVERHEAD;
  }

  void add(SnapshotChange snapshot) {
    snapshots.put(snapshot.key, snapshot);
    size += (snapshot.value == null ? 0 : snapshot.value.length()) + OVERHEAD;
  }

  List<WarningChange> raised() {
    return warnings.values().stream().filter(warning -> !warning.what.isEmpty()).toList();
  }

  boolean isEmpty() {
    return size == 0
        && warnings.isEmpty()
        && statements.isEmpty()
        && cursor == null
        && result == null
        && slot == null;
  }

  /** Adds the statements for all but the events. The source's row must be locked by then. */
  void addTo(StatementBatch batch, int fetcher) {
    if (cursor != null) {
      batch.update("UPDATE fetchers SET cursor = ?::json WHERE id = ?", cursor.toString(), fetcher);
    }
    if (slot != null) {
      batch.update(
          "UPDATE fetchers SET slot = ?::json WHERE id = ?", slot.toJson().toString(), fetcher);
    }
    if (result != null) {
      result.addTo(batch, fetcher);
    }
    statements.forEach(own -> own.addTo(batch));
    addSnapshots(batch, fetcher);
    if (!warnings.isEmpty()) {
      addWarnings(batch, fetcher);
    }
  }

  private void addSnapshots(StatementBatch batch, int fetcher) {
    List<SnapshotChange> gone = snapshots.values().stream().filter(it -> it.value == null).toList();
    List<SnapshotChange> kept = snapshots.values().stream().filter(it -> it.value != null).toList();
    if (!gone.isEmpty()) {
      batch.update(
          "DELETE FROM snapshots WHERE fetcher_id = ? AND key = ANY (?::text[])",
          fetcher,
          Columns.of(gone).text(SnapshotChange::key));
    }
    if (!kept.isEmpty()) {

      batch.update(
          """
          INSERT INTO snapshots SELECT ?, unnest(?::text[]), nullif(unnest(?::text[]), '')::uuid, unnest(?::json[])
          ON CONFLICT (fetcher_id, key) DO UPDATE SET entity = excluded.entity, value = excluded.value
          """,
          fetcher,
          Columns.of(kept)
              .text(SnapshotChange::key)
              .text(it -> it.entity == null ? "" : Text.fingerprint(it.entity).toString())
              .json(it -> requireNonNull(it.value)));
    }
  }

  private void addWarnings(StatementBatch batch, int fetcher) {
    batch.update(
        "DELETE FROM fetch_warnings WHERE fetcher_id = ? AND subject = ANY (?::uuid[])",
        fetcher,
        Columns.of(warnings.keySet()).uuid(Text::fingerprint));
    batch.update(
        """
        INSERT INTO fetch_warnings
        SELECT ?, subject, clock_timestamp(), what, advice
        FROM unnest(?::uuid[], ?::text[], ?::text[]) AS given (subject, what, advice)
        """,
        fetcher,
        Columns.of(raised())
            .uuid(it -> Text.fingerprint(it.subject))
            .text(WarningChange::what)
            .text(WarningChange::advice));
    batch.update(
        """
        DELETE FROM fetch_warnings WHERE fetcher_id = ? AND (at < now() - interval '7 days'
          OR subject = ANY (ARRAY(SELECT subject FROM fetch_warnings WHERE fetcher_id = ? ORDER BY at DESC OFFSET ?)))
        """,
        fetcher,
        fetcher,
        MAX_WARNINGS);
  }
}
