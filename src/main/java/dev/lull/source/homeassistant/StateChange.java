package dev.lull.source.homeassistant;

import dev.lull.support.json.Json;

/** What a {@code state_changed} event says. */
record StateChange(EntityState before, EntityState after) {

  static StateChange of(Json data) {
    return new StateChange(
        new EntityState(data.at("old_state")), new EntityState(data.at("new_state")));
  }

  /** Whether the value changed. It did not if only attributes did, or the entity was removed. */
  boolean changesValue() {
    return after.exists()
        && (!after.value().equals(before.value()) || after.isKnown() != before.isKnown());
  }
}
