package dev.lull.engine.window;

import dev.lull.rules.coalesce.Window;
import dev.lull.support.concurrent.MemoryBudget;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The keys that this node used last, in one cache epoch. An entry may be stale, since every write
 * checks its rows. Entries are never changed once they are here, so threads can share them.
 *
 * <p>Not reading keys back raises the rate of single events by 45% with the database 1 ms away, and
 * that of bulk requests by 45% on loopback.
 */
public final class KeyCache {

  /** A key is not cached if its text, history and summary are much more than the estimate. */
  private static final int MAX_VARIABLE_BYTES = 1024;

  private static final long BYTES_PER_KEY = 700;

  /** Predicts that an uncached key has no rows. */
  final Prediction uncachedIsNew = new Prediction();

  /** Predicts that no other node has changed a cached key. */
  final Prediction cachedIsCurrent = new Prediction();

  private final long capacity = MemoryBudget.process().cacheLimit() / BYTES_PER_KEY;
  private final Map<UUID, StoredKey> keys =
      new LinkedHashMap<>(16, 0.75f, true) {
        @Override
        protected boolean removeEldestEntry(Map.Entry<UUID, StoredKey> eldest) {
          return size() > capacity;
        }
      };

  /** A key with an open window, or its cached state if this node has changed it since. */
  public StoredKey newerOf(StoredKey read) {
    StoredKey cached = get(read.key.id());
    return cached != null && cached.isNewerThan(read) ? cached : read;
  }

  synchronized @Nullable StoredKey get(UUID id) {
    return keys.get(id);
  }

  /** Keys without rows are left out, so that closing many windows does not evict the busy keys. */
  synchronized void put(StoredKey key) {
    if ((key.row == null && !key.remembers) || variableBytes(key) > MAX_VARIABLE_BYTES) {
      keys.remove(key.key.id());
    } else {
      keys.put(key.key.id(), key);
    }
  }

  private static int variableBytes(StoredKey key) {
    Window window = key.state.window();
    return 4 * key.key.key().length()
        + key.state.history().bytes()
        + (window == null ? 0 : window.summary().bytes());
  }
}
