package dev.lull.source.fetch;

import dev.lull.engine.ingest.Checkpoint;
import dev.lull.rules.event.Incoming;
import dev.lull.support.database.Columns;
import dev.lull.support.database.StatementBatch;
import dev.lull.support.json.Json;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A session's reads and writes. A write fails unless both the lease and the claim still hold. */
final class SessionStore {

  private static final Logger log = LoggerFactory.getLogger(SessionStore.class);

  final FetchingSource source;
  final Claim claim;

  private final FetchContext context;
  private final LeaseEpoch tenure;

  /** Starts a session, which ends any earlier one. */
  SessionStore(FetchContext context, FetchingSource source, LeaseEpoch tenure) {
    this.context = context;
    this.source = source;
    this.tenure = tenure;
    this.claim =
        context
            .database()
            .transaction(
                sql -> {
                  sql.send(tenure.fence(new StatementBatch()));
                  return Claim.take(sql, source, context.node().id());
                });
  }

  Map<String, Json> snapshots(Collection<String> keys) {
    return read(
        "SELECT key, value FROM snapshots WHERE fetcher_id = ? AND key = ANY (?::text[])",
        claim.id(),
        Columns.of(keys).text(key -> key));
  }

  Map<String, Json> scan(String prefix, String after, int limit) {
    return read(
        """
        SELECT key, value FROM snapshots
        WHERE fetcher_id = ? AND key > ? AND key >= ? AND key < ? || chr(1114111) ORDER BY key LIMIT ?
        """,
        claim.id(),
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
                FetchControl.forget(sql, claim.id());
              }
              sql.update("UPDATE fetchers SET origin = ? WHERE id = ?", origin, claim.id());
            });
  }

  /** An interrupt does not end the wait, so a source that is stopping can still acknowledge. */
  void commit(Changes changes) {
    Checkpoint checkpoint = trip -> changes.addTo(fence(trip), claim.id());
    if (changes.events.isEmpty()) {
      StatementBatch trip = new StatementBatch();
      checkpoint.addTo(trip);
      context.database().send(trip);
    } else {
      submit(changes.events, checkpoint);
    }
    changes
        .raised()
        .forEach(it -> log.warn("Source {}: {}; {}", source.name(), it.what(), it.advice()));
  }

  /**
   * An overloaded gateway turns away what has waited for some seconds, without having written any
   * of it. A sender would get a 503, and a fetcher queues again.
   */
  private void submit(List<Incoming> events, Checkpoint checkpoint) {
    while (true) {
      try {
        context.writer().submit(source.rules(), events, checkpoint).join();
        return;
      } catch (CompletionException e) {
        if (!(e.getCause() instanceof RejectedExecutionException)) {
          throw e;
        }
        if (Thread.currentThread().isInterrupted() || !tenure.lasts()) {
          throw FetchException.stopped();
        }
      }
    }
  }

  private StatementBatch fence(StatementBatch trip) {
    return tenure
        .fence(trip)
        .check(
            "EXISTS (SELECT FROM fetchers WHERE id = ? AND session = ? FOR NO KEY UPDATE)",
            claim.id(),
            claim.session());
  }

  private Map<String, Json> read(String query, Object... arguments) {
    Map<String, Json> found = new HashMap<>();
    context
        .database()
        .send(
            new StatementBatch()
                .forEach(query, row -> found.put(row.text("key"), row.json("value")), arguments));
    return found;
  }
}
