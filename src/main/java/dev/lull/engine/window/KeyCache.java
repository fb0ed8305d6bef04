package dev.lull.engine.window;

import dev.lull.support.concurrent.MemoryBudget;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The keys that this node used last, so that a busy key is not read back for every batch. Nothing
 * depends on its being right, since every write checks what it went by.
 */
public final class KeyCache {

  private static final int LONGEST_KEY = 256;
  private static final long BYTES_PER_KEY = 700;

  /** That a key which is not here has no rows. */
  final Guess absent = new Guess();

  /** That no other node has changed a key which is here. */
  final Guess current = new Guess();

  private final MemoryBudget.Share memory;
  private final Map<UUID, StoredKey> keys;

  public KeyCache(MemoryBudget budget) {
    long capacity = Math.min(100_000, budget.limit() / 6 / BYTES_PER_KEY);
    this.memory = budget.standingShare();
    this.keys =
        new LinkedHashMap<>(16, 0.75f, true) {
          @Override
          protected boolean removeEldestEntry(Map.Entry<UUID, StoredKey> eldest) {
            return size() > capacity;
          }
        };
  }

  public void clear() {
    keys.clear();
    memory.force(0);
  }

  @Nullable StoredKey get(UUID id) {
    return keys.get(id);
  }

  void forget(Collection<UUID> ids) {
    ids.forEach(keys::remove);
  }

  /**
   * Keys of which nothing is stored are let go, so that a drain does not push out the busy ones.
   */
  void keep(Collection<StoredKey> used) {
    for (StoredKey key : used) {
      if ((key.row == null && !key.remembers) || key.key.key().length() > LONGEST_KEY) {
        keys.remove(key.key.id());
      } else {
        keys.put(key.key.id(), key);
      }
    }
    memory.force(keys.size() * BYTES_PER_KEY);
  }
}
