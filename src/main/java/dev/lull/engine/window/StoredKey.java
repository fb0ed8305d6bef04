package dev.lull.engine.window;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lull.engine.history.WindowId;
import dev.lull.rules.coalesce.KeyState;
import dev.lull.rules.coalesce.Window;
import dev.lull.rules.coalesce.WindowKey;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One key's state, and what its rows are assumed to hold. A transaction changes only its own copy.
 */
public final class StoredKey implements Scheduled {

  final WindowKey key;
  KeyState state = KeyState.NEW;

  /** Tells the open window from the key's earlier ones; see {@link WindowId}. */
  long serial;

  /** The entity of the open window's held event. */
  @Nullable String entityId;

  /** The version of the key's row in {@code pending_events}, if it has one. */
  @Nullable Version row;

  /** What {@code remembered_keys} holds for the key. It counts only while there is no such row. */
  KeyState remembered = KeyState.NEW;

  /** Whether the key's rule remembers anything between windows. */
  boolean remembers;

  /** Whether the transaction has changed the state. */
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

  /** The open window's deadline, if there is one. */
  public @Nullable Instant flushAt() {
    Window window = state.window();
    return window == null ? null : window.flushAt();
  }

  public Window window() {
    return requireNonNull(state.window());
  }

  /** The entity of the open window's held event, if it has one. */
  public Optional<Entity> entity() {
    return Optional.ofNullable(entityId).map(id -> new Entity(key.source(), id));
  }

  @Override
  public UUID id() {
    return key.id();
  }

  @Override
  public Instant deadline() {
    return requireNonNullElse(flushAt(), Instant.MAX);
  }

  @Override
  public int size() {
    return window().size();
  }

  /** Keys without rows are left out, so that closing many windows does not evict the busy keys. */
  boolean isWorthCaching() {
    Window window = state.window();
    int bytes =
        4 * key.key().length()
            + state.history().bytes()
            + (window == null ? 0 : window.summary().bytes());
    return (row != null || remembers) && bytes <= KeyCache.MAX_VARIABLE_BYTES;
  }

  /** Whether both have a window, and this one is a later window or has taken more events. */
  public boolean isNewerThan(StoredKey other) {
    return row != null
        && other.row != null
        && (row.serial == other.row.serial
            ? row.count > other.row.count
            : row.serial > other.row.serial);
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
