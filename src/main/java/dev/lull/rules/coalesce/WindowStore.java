package dev.lull.rules.coalesce;

import dev.lull.rules.event.Event;
import java.util.Collection;

/** Where {@link Windows} keeps its state: memory, PostgreSQL or a stream's store. */
public interface WindowStore {

  KeyState state(WindowKey key);

  /** Stores a key's state. It is called after {@link #crossed} for the edges that led to it. */
  void put(WindowKey key, KeyState state);

  /** The keys whose open window holds an event of this entity. */
  Collection<WindowKey> holding(String source, String entityId);

  /** The held event of a key's open window. It is asked for only after rules were edited. */
  Event held(WindowKey key);

  /**
   * Reports that a window opened or closed. Edges come in the order in which their events must go
   * out.
   */
  void crossed(WindowKey key, Edge edge);

  /**
   * Reports that an event joined its key's window. The call comes after the closing of a window
   * that it could not join, and before any edge that it caused.
   */
  default void joined(Arrival arrival) {}
}
