package dev.lull.pipeline;

import static java.util.Objects.requireNonNull;

import dev.lull.coalesce.KeyState;
import dev.lull.coalesce.Window;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One key's state, and how much of it the tables hold. */
final class StoredKey {

  final UUID id;
  final String source;
  final String rule;
  final String key;

  KeyState state = KeyState.NEW;

  /** The {@code wake_at} of its window's row; null if the window has no row yet. */
  @Nullable Instant wakeAt;

  /** Where its window's row is, if this turn has read it and has not yet saved. */
  @Nullable String ctid;

  /** What {@code remembered_keys} is known to hold. */
  @Nullable KeyState remembered;

  /** Whether its rule remembers anything between windows. */
  boolean remembers;

  StoredKey(UUID id, String source, String rule, String key) {
    this.id = id;
    this.source = source;
    this.rule = rule;
    this.key = key;
  }

  boolean isStored() {
    return wakeAt != null;
  }

  Instant wakeAt() {
    return requireNonNull(wakeAt);
  }

  Window window() {
    return requireNonNull(state.window());
  }
}
