package dev.lull.source.homeassistant;

import dev.lull.source.fetch.Progress;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Patterns;
import dev.lull.support.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Decides which states make events, for one connection. Each entity's snapshot is its last known
 * state.
 *
 * <p>In the cursor, {@code entity_ids} is the patterns whose baseline has been taken, so that a
 * wider list releases nothing old. {@code until} is the time, by Home Assistant's clock, up to
 * which every change has been seen.
 */
final class Entities {

  /** While only other entities change, the cursor moves on no more often than this. */
  private static final Duration IDLE_CURSOR_INTERVAL = Duration.ofMinutes(10);

  private final Progress progress;
  private final List<String> globs;
  private final Patterns followed;
  private final Patterns baselined;
  private final boolean keepsValues;
  private final List<String> keptAttributes;
  private final double thresholdMeters;

  /** The followed entities that this connection has seen. */
  private final Set<String> seenEntities = new HashSet<>();

  private Instant seenUntil;

  Entities(Progress progress, List<String> globs, double thresholdMeters) {
    this.progress = progress;
    this.globs = globs;
    this.thresholdMeters = thresholdMeters;
    this.seenUntil = EntityState.time(progress.cursor().at("until"));
    this.followed = new Patterns(globs);
    this.baselined =
        new Patterns(progress.cursor().at("entity_ids").elements().map(Json::asText).toList());
    this.keepsValues =
        Stream.of("state", "old_state", "new_state", "old_alarm_utc", "new_alarm_utc")
            .allMatch(field -> progress.mayKeep("data." + field));
    this.keptAttributes =
        Stream.of("latitude", "longitude", "gps_accuracy")
            .filter(field -> progress.mayKeep("data." + field))
            .toList();
  }

  Instant seenUntil() {
    return seenUntil;
  }

  boolean follows(StateChange change) {
    return change.changesValue() && followed.matches(change.after().entity());
  }

  /** Returns the states of the followed entities, and warns of a pattern that matches none. */
  List<EntityState> followedAmong(List<EntityState> all) {
    List<EntityState> states =
        all.stream().filter(state -> followed.matches(state.entity())).toList();
    warnOfUnmatchedPatterns(all);
    return states;
  }

  /** Whether the entity may have had other states between the last connection and this state. */
  boolean mayHaveMissedSome(EntityState first) {
    return baselined.matches(first.entity()) && first.changedAt().isAfter(seenUntil);
  }

  /** Handles changes that came live. */
  void changed(List<StateChange> changes) {
    Map<String, Json> snapshots =
        snapshots(changes.stream().map(change -> change.after().entity()).toList());
    for (StateChange change : changes) {
      String entity = change.after().entity();
      if (seenEntities.add(entity) && snapshots.containsKey(entity)) {
        progress.warn(
            entity,
            entity + " was missing when Lull connected, so its history was not read",
            "its state was compared with its snapshot, but states in between may be lost; give it a unique id, so that Home Assistant lists it from the start");
      }
      compare(change.before(), change.after(), snapshots);
    }
  }

  /** Handles an entity's states from the history, and then those that this connection has seen. */
  void replay(Stream<EntityState> missed, List<EntityState> seen, Map<String, Json> snapshots) {
    EntityState first = seen.get(0);
    seenEntities.add(first.entity());
    if (!baselined.matches(first.entity()) && first.isKnown()) {
      remember(first, snapshots);
    }
    // A catch-up that broke off has released a part of the history already.
    EntityState last = new EntityState(snapshots.getOrDefault(first.entity(), Json.NULL));
    Iterator<EntityState> states =
        Stream.concat(missed.filter(last::precedes), seen.stream()).iterator();
    for (EntityState before = new EntityState(Json.NULL); states.hasNext(); ) {
      EntityState after = states.next();
      compare(before, after, snapshots);
      before = after;
      if (progress.isFull()) {
        progress.commit();
      }
    }
  }

  /** Moves the cursor to a time up to which every change has been seen. */
  void caughtUp(Instant until) {
    seenUntil = until;
    progress.moveCursor(Json.object("entity_ids", globs, "until", until));
  }

  /** Moves the cursor past these changes, unless it would need a commit just for a short step. */
  void advanceCursor(List<StateChange> changes) {
    changes.stream()
        .filter(
            change ->
                follows(change)
                    || change.after().changedAt().isAfter(seenUntil.plus(IDLE_CURSOR_INTERVAL)))
        .reduce((earlier, later) -> later)
        .ifPresent(change -> caughtUp(change.after().changedAt()));
  }

  Map<String, Json> snapshots(Collection<String> entities) {
    return new HashMap<>(progress.snapshots(entities));
  }

  private void compare(EntityState before, EntityState after, Map<String, Json> snapshots) {
    Json snapshot = snapshots.getOrDefault(after.entity(), Json.NULL);
    if (!after.isKnown() || isWithinThreshold(new EntityState(snapshot), before, after)) {
      return;
    }
    // A device that drops out and returns as it was has not changed, nor has one after a restart.
    if (before.isKnown() ? !before.value().equals(after.value()) : !hasValue(snapshot, after)) {
      release(before.exists() ? before : new EntityState(snapshot), after);
    }
    remember(after, snapshots);
  }

  /** Measures from the last place that was released, so that many small moves add up. */
  private boolean isWithinThreshold(EntityState released, EntityState before, EntityState after) {
    if (!hasThreshold(after)) {
      return false;
    }
    Optional<Coordinates> from =
        Coordinates.of(released.attribute("location").or(before.attribute("location")));
    return from.flatMap(it -> Coordinates.of(after.attribute("location")).map(it::metersTo))
        .filter(meters -> meters < thresholdMeters)
        .isPresent();
  }

  private boolean hasThreshold(EntityState state) {
    return thresholdMeters > 0 && state.entity().endsWith("_geocoded_location");
  }

  private void release(EntityState before, EntityState after) {
    try {
      progress.emit(after.changeFrom(before));
    } catch (InvalidInputException unreadableTime) {
      progress.warn(
          after.entity(),
          "a state of " + after.entity() + " was left out, since its last_updated is not a time",
          "check the integration that provides it");
    }
  }

  private void remember(EntityState state, Map<String, Json> snapshots) {
    Map<String, Json> attributes = new LinkedHashMap<>();
    if (state.entity().startsWith("device_tracker.")) {
      keptAttributes.forEach(name -> attributes.put(name, state.attribute(name)));
    }
    if (hasThreshold(state) && progress.mayKeep("data.location")) {
      attributes.put("location", state.attribute("location"));
    }
    Json snapshot =
        Json.object(
            keepsValues ? "state" : "digest",
            keepsValues ? state.value() : digest(state),
            "last_changed",
            state.lastChanged(),
            "attributes",
            attributes);
    if (!snapshot.equals(snapshots.put(state.entity(), snapshot))) {
      progress.remember(state.entity(), state.entity(), snapshot);
    }
  }

  private boolean hasValue(Json snapshot, EntityState state) {
    return snapshot.at("state").equals(state.value())
        || snapshot.at("digest").asText().equals(digest(state));
  }

  private String digest(EntityState state) {
    return Text.fingerprint(progress.id().toString(), state.entity(), state.value().asText())
        .toString();
  }

  private void warnOfUnmatchedPatterns(List<EntityState> states) {
    List<String> entities = states.stream().map(EntityState::entity).toList();
    List<String> unmatched =
        globs.stream()
            .filter(glob -> entities.stream().noneMatch(new Patterns(List.of(glob))::matches))
            .toList();
    if (unmatched.isEmpty()) {
      progress.withdrawWarning("entity_ids");
    } else {
      progress.warn(
          "entity_ids",
          "no entity matched " + String.join(", ", unmatched) + " when Lull connected",
          "check the spelling in entity_ids");
    }
  }
}
