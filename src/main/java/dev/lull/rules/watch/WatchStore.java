package dev.lull.rules.watch;

import dev.lull.rules.event.Event;
import org.jspecify.annotations.Nullable;

/**
 * Where a {@link Watcher} keeps its state: memory, PostgreSQL or a stream's store. For each key a
 * store keeps a {@link WatchState} and the data of the last event, and calls {@link Watcher#expire}
 * at the state's deadline.
 */
public interface WatchStore {

  /** Null for a key that is not being watched. */
  @Nullable WatchState state(WatchKey key);

  /** Replaces a key's last event. A call of {@link #put} follows. */
  void saw(WatchKey key, Event event);

  /** Releases an event with the data of its key's last event. Notices come in their order. */
  void release(Notice notice);

  /** Comes after the notices that led to this state. Null drops the key and its last event. */
  void put(WatchKey key, @Nullable WatchState state);

  /** Tells a store that keeps history that an event has ended a key's watch. */
  default void cancelled(WatchKey key) {}
}
