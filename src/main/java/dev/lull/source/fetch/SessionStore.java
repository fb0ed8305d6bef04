package dev.lull.source.fetch;

import dev.lull.database.Columns;
import dev.lull.database.Sql;
import dev.lull.json.Json;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A session's reads and writes. Each write fails unless the session is still the latest. */
final class SessionStore {

  private static final Logger log = LoggerFactory.getLogger(SessionStore.class);

  private final FetchContext context;
  private final FetchingSource source;
  private final Claim claim;

  SessionStore(FetchContext context, FetchingSource source, Claim claim) {
    this.context = context;
    this.source = source;
    this.claim = claim;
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
              fence(sql);
              if (forgetFormer) {
                FetchControl.forget(sql, claim.id());
              }
              sql.update("UPDATE fetchers SET origin = ? WHERE id = ?", origin, claim.id());
            });
  }

  void commit(Changes changes) {
    context
        .database()
        .run(
            sql -> {
              fence(sql);
              changes.store(sql, claim.id());
              if (!changes.events.isEmpty()) {
                context.pipeline().submit(source.rules(), changes.events, List.of()).join();
              }
            });
    changes
        .raised()
        .forEach(it -> log.warn("Source {}: {}; {}", source.name(), it.what(), it.advice()));
  }

  private void fence(Sql sql) {
    sql.list("SELECT fence_fetcher(?, ?)", row -> true, claim.id(), claim.session());
  }

  private Map<String, Json> read(String query, Object... arguments) {
    Map<String, Json> found = new HashMap<>();
    context
        .database()
        .run(
            sql ->
                sql.forEach(
                    query, row -> found.put(row.text("key"), row.json("value")), arguments));
    return found;
  }
}
