package dev.lull.source.homeassistant;

import dev.lull.support.json.Json;

/** What a {@code state_changed} event says. */
record Change(State before, State after) {

  static Change of(Json data) {
    return new Change(new State(data.at("old_state")), new State(data.at("new_state")));
  }

  /** Whether the value changed. It did not if only attributes did, or the entity was removed. */
  boolean isOfValue() {
    return after.exists()
        && (!after.value().equals(before.value()) || after.isKnown() != before.isKnown());
  }
}
