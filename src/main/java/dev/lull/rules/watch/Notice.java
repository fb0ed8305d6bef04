package dev.lull.rules.watch;

import dev.lull.rules.event.Event;
import dev.lull.support.json.Json;
import java.time.Instant;

/**
 * An event that a watch releases, still without its data, which only the store has.
 *
 * @param state the key's state, of which the event's {@code meta} tells
 * @param at when the key fired or was resolved
 */
public record Notice(WatchKey key, String type, Cause cause, WatchState state, Instant at) {

  /** Why a watch released an event, as {@code source.closed_by} tells it. */
  public enum Cause {
    SILENCE,
    TIMEOUT,
    THRESHOLD,
    /** The key has stayed fired for the length of {@code repeat}. */
    REPEAT,
    RESOLVED
  }

  /** The event, given the data of the key's last event, or JSON's null if it has had none. */
  public Event event(Json data) {
    Json meta =
        Json.object(
            "count", state.count(),
            "first_seen_at", state.firstSeenAt(),
            "last_seen_at", state.lastSeenAt());
    return new Event(Event.newId(), type, key.key().isEmpty() ? null : key.key(), at, data, meta);
  }
}
