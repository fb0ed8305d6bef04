package dev.lull.engine.window;

import static java.util.Objects.requireNonNull;

import dev.lull.engine.history.WindowId;
import dev.lull.rules.coalesce.KeyState;
import dev.lull.rules.coalesce.Window;
import dev.lull.rules.coalesce.WindowKey;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One key's state, and what its rows are taken to hold. A turn changes only a copy of its own. */
public final class StoredKey {

  final WindowKey key;
  KeyState state = KeyState.NEW;

  /** Of its open window. */
  long serial;

  /** Of its open window's held event. */
  @Nullable String entityId;

  /** Of its row in {@code pending_events}, if it has one. */
  @Nullable Version row;

  /** With no such row, what {@code remembered_keys} holds. */
  KeyState remembered = KeyState.NEW;

  /** Whether its rule remembers anything between windows. */
  boolean remembers;

  /** Whether the present turn has changed its state. */
  boolean changed;

  /** Every change to a window counts an event, so this tells whether its row has changed. */
  record Version(long serial, long count) {}

  StoredKey(WindowKey key) {
    this.key = key;
  }

  public WindowKey key() {
    return key;
  }

  public UUID windowId() {
    return WindowId.of(key.id(), serial);
  }

  /** Null with no open window. */
  public @Nullable Instant flushAt() {
    Window window = state.window();
    return window == null ? null : window.flushAt();
  }

  public Window window() {
    return requireNonNull(state.window());
  }

  /** That of its open window's held event. */
  public Optional<Entity> entity() {
    return Optional.ofNullable(entityId).map(id -> new Entity(key.source(), id));
  }

  /** Whether the other has a later window of the same key. */
  public boolean isOlderThan(StoredKey other) {
    return serial < other.serial;
  }

  StoredKey copy() {
    StoredKey copy = new StoredKey(key);
    copy.state = state;
    copy.serial = serial;
    copy.entityId = entityId;
    copy.row = row;
    copy.remembered = remembered;
    copy.remembers = remembers;
    return copy;
  }

  boolean hasSameRowsAs(StoredKey other) {
    return Objects.equals(row, other.row) && (row != null || remembered.equals(other.remembered));
  }
}
