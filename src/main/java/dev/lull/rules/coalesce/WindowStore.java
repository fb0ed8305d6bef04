package dev.lull.rules.coalesce;

import dev.lull.rules.event.Event;
import java.util.Collection;

/** Where {@link Windows} keeps its state: memory, PostgreSQL or a stream's store. */
public interface WindowStore {

  KeyState state(WindowKey key);

  /** Comes after the edges that led to this state. */
  void put(WindowKey key, KeyState state);

  /** The keys whose open window holds an event of this entity. */
  Collection<WindowKey> holding(String source, String entityId);

  /** The held event of a key's open window. It is asked for only after rules were edited. */
  Event held(WindowKey key);

  /** A window opened or closed. Edges come in the order in which their events must go out. */
  void crossed(WindowKey key, Edge edge);

  /** An event is in its key's window: after any closing that made way, and before any it caused. */
  default void joined(Arrival arrival) {}
}
