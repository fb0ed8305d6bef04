package dev.lull.pipeline;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The keys that this node used last, so that a busy key is not read back for every batch. It is
 * trusted only while no other turn has come between this node's own committed turns.
 */
final class KeyCache {

  private static final int CAPACITY = 32_768;
  private static final int LONGEST_KEY = 256;

  private final Map<UUID, StoredKey> slots =
      new LinkedHashMap<>(16, 0.75f, true) {
        @Override
        protected boolean removeEldestEntry(Map.Entry<UUID, StoredKey> eldest) {
          return size() > CAPACITY;
        }
      };

  private long nextTurn = -1;

  /** Returns whether the cache is still good. Until {@link #committed}, it is not. */
  boolean enter(Turn turn) {
    boolean current = turn.number() == nextTurn && !turn.recovered();
    if (!current) {
      slots.clear();
    }
    nextTurn = -1;
    return current;
  }

  void committed(Turn turn) {
    nextTurn = turn.number() + 1;
  }

  @Nullable StoredKey get(UUID id) {
    return slots.get(id);
  }

  /**
   * Keys of which nothing is stored are let go, so that a drain does not push out the busy ones.
   */
  void put(StoredKey slot) {
    if (!slot.isStored() && !slot.remembers) {
      slots.remove(slot.id);
    } else if (slot.key.length() <= LONGEST_KEY) {
      slots.put(slot.id, slot);
    }
  }
}
