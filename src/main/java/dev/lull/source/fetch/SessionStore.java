package dev.lull.source.fetch;

import dev.lull.engine.ingest.Checkpoint;
import dev.lull.rules.event.Incoming;
import dev.lull.support.database.Columns;
import dev.lull.support.database.DatabaseException;
import dev.lull.support.database.StatementBatch;
import dev.lull.support.json.Json;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A session's reads and writes. A write fails once the lease has moved or a later session has
 * started.
 */
final class SessionStore {

  private static final Logger log = LoggerFactory.getLogger(SessionStore.class);

  final FetchingSource source;
  final FetcherRow row;

  private final FetchContext context;
  private final LeaseEpoch lease;

  /** Starts a session, which ends any earlier one. */
  SessionStore(FetchContext context, FetchingSource source, LeaseEpoch lease) {
    this.context = context;
    this.source = source;
    this.lease = lease;
    this.row =
        context
            .database()
            .transaction(
                sql -> {
                  sql.send(lease.fence(new StatementBatch()));
                  return FetcherRow.startSession(sql, source, context.node().id());
                });
  }

  OwnRecords ownRecords() {
    return context.records();
  }

  Map<String, Json> snapshots(Collection<String> keys) {
    return read(
        "SELECT key, value FROM snapshots WHERE fetcher_id = ? AND key = ANY (?::text[])",
        row.id(),
        Columns.of(keys).text(key -> key));
  }

  Map<String, Json> scan(String prefix, String after, int limit) {
    return read(
        """
        SELECT key, value FROM snapshots
        WHERE fetcher_id = ? AND key > ? AND key >= ? AND key < ? || chr(1114111) ORDER BY key LIMIT ?
        """,
        row.id(),
        after,
        prefix,
        prefix,
        limit);
  }

  void setOrigin(UUID origin, boolean forgetFormer) {
    context
        .database()
        .run(
            sql -> {
              sql.send(fence(new StatementBatch()));
              if (forgetFormer) {
                FetchControl.forget(sql, row.id());
              }
              sql.update("UPDATE fetchers SET origin = ? WHERE id = ?", origin, row.id());
            });
  }

  /** Waits for the commit even if interrupted, so that a stopping source can acknowledge it. */
  void commit(StagedChanges changes) {
    Checkpoint checkpoint = batch -> changes.addTo(fence(batch), row.id());
    if (changes.events.isEmpty()) {
      StatementBatch batch = new StatementBatch();
      checkpoint.addTo(batch);
      context.database().send(batch);
    } else {
      submit(changes.events, checkpoint);
    }
    changes
        .raised()
        .forEach(it -> log.warn("Source {}: {}; {}", source.name(), it.what(), it.advice()));
  }

  /**
   * An overloaded gateway turns away what has waited for some seconds, in its queue or for the
   * write lock, without having written any of it. A sender would get a 503, and a fetcher queues
   * again.
   */
  private void submit(List<Incoming> events, Checkpoint checkpoint) {
    while (true) {
      try {
        context.writer().submit(source.rules(), events, checkpoint).join();
        return;
      } catch (CompletionException e) {
        if (!hasOnlyWaited(e.getCause())) {
          throw e;
        }
        if (Thread.currentThread().isInterrupted() || !lease.isHeld()) {
          throw FetchException.stopped();
        }
      }
    }
  }

  private static boolean hasOnlyWaited(@Nullable Throwable failure) {
    return failure instanceof RejectedExecutionException
        || (failure instanceof DatabaseException refusal && refusal.isLockTimeout());
  }

  private StatementBatch fence(StatementBatch batch) {
    return lease
        .fence(batch)
        .check(
            "EXISTS (SELECT FROM fetchers WHERE id = ? AND session = ? FOR NO KEY UPDATE)",
            row.id(),
            row.session());
  }

  private Map<String, Json> read(String query, Object... arguments) {
    Map<String, Json> found = new HashMap<>();
    context
        .database()
        .send(
            new StatementBatch()
                .forEach(query, it -> found.put(it.text("key"), it.json("value")), arguments));
    return found;
  }
}
