package dev.lull.engine.window;

import static java.util.Objects.requireNonNullElse;

import dev.lull.rules.watch.WatchKey;
import dev.lull.rules.watch.WatchState;
import dev.lull.support.json.Json;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a watched key's row is assumed to hold.
 *
 * @param state null if the key has no row
 * @param size the length of the last event's data
 * @param last null unless the last event was read with the row
 */
public record StoredWatch(
    WatchKey key, long version, @Nullable WatchState state, int size, @Nullable LastEvent last)
    implements Scheduled {

  /** What is kept of a key's last event. Only a stage keeps its id, to erase single events. */
  public record LastEvent(@Nullable String entityId, @Nullable String eventId, Json data) {}

  static StoredWatch absent(WatchKey key) {
    return new StoredWatch(key, 0, null, 0, null);
  }

  @Override
  public UUID id() {
    return key.id();
  }

  @Override
  public Instant deadline() {
    return deadlineOf(state);
  }

  static Instant deadlineOf(@Nullable WatchState state) {
    return state == null ? Instant.MAX : requireNonNullElse(state.deadline(), Instant.MAX);
  }
}
