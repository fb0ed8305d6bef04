package dev.lull.source.homeassistant;

import dev.lull.json.Json;
import dev.lull.source.fetch.Progress;
import dev.lull.text.InvalidInputException;
import dev.lull.text.Patterns;
import dev.lull.text.Text;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Decides what is a change, on one connection. Each entity's snapshot is its last known state. The
 * cursor is the patterns whose baseline has been taken, so that a wider list releases nothing old.
 */
final class Entities {

  private static final int PAGE = 500;

  private final Progress progress;
  private final List<String> globs;
  private final Patterns wanted;
  private final Patterns baselined;
  private final boolean keepsValues;
  private final List<String> keptAttributes;
  private boolean caughtUp;
  private int changedUnseen;

  Entities(Progress progress, List<String> globs) {
    this.progress = progress;
    this.globs = globs;
    this.wanted = new Patterns(globs);
    this.baselined = new Patterns(progress.cursor().elements().map(Json::asText).toList());
    this.keepsValues =
        Stream.of("state", "old_state", "new_state", "old_alarm_utc", "new_alarm_utc")
            .allMatch(field -> progress.mayKeep("data." + field));
    this.keptAttributes =
        Stream.of("latitude", "longitude", "gps_accuracy")
            .filter(field -> progress.mayKeep("data." + field))
            .toList();
  }

  boolean isCaughtUp() {
    return caughtUp;
  }

  /** Takes the {@code data} of {@code state_changed} events, in order. */
  void changed(List<Json> changes) {
    record Change(State before, State after) {}
    List<Change> relevant =
        changes.stream()
            .filter(data -> wanted.matches(data.at("entity_id").asText()))
            .map(
                data ->
                    new Change(new State(data.at("old_state")), new State(data.at("new_state"))))
            .filter(change -> !change.after.value().equals(change.before.value()))
            .filter(change -> !change.after.entity().isEmpty())
            .toList();
    Map<String, Json> snapshots = snapshots(relevant.stream().map(Change::after).toList());
    for (Change change : relevant) {
      if (!caughtUp && change.before.isKnown()) {
        // The list of states is still on its way, and will no longer show this one.
        compare(change.before, snapshots);
      }
      if (change.after.isKnown()) {
        follow(change.before, change.after, snapshots);
      }
    }
  }

  /** Compares the list of all states with the snapshots, and releases what changed. */
  void catchUp(Json list) {
    List<State> states =
        list.elements().map(State::new).filter(state -> wanted.matches(state.entity())).toList();
    for (int from = 0; from < states.size(); from += PAGE) {
      List<State> page = states.subList(from, Math.min(from + PAGE, states.size()));
      Map<String, Json> snapshots = snapshots(page);
      page.stream().filter(State::isKnown).forEach(state -> compare(state, snapshots));
      progress.commit();
    }
    progress.moveCursor(Json.of(globs));
    caughtUp = true;
    warnOfIdlePatterns(states);
    if (changedUnseen > 0) {
      progress.warn(
          "gap",
          "%d entities changed, or Home Assistant restarted, while Lull was not connected, until %s"
              .formatted(changedUnseen, progress.now().truncatedTo(ChronoUnit.SECONDS)),
          "each state that differs was released; any states in between are only in Home Assistant's history");
    }
  }

  private void follow(State before, State after, Map<String, Json> snapshots) {
    Json snapshot = snapshots.getOrDefault(after.entity(), Json.NULL);
    // A device that drops out and returns as it was has not changed, nor has one after a restart.
    if (before.isKnown() || !hasValue(snapshot, after)) {
      release(before.json().isNull() ? new State(snapshot) : before, after);
    }
    remember(after, snapshots);
  }

  private void compare(State state, Map<String, Json> snapshots) {
    Json snapshot = snapshots.getOrDefault(state.entity(), Json.NULL);
    if (baselined.matches(state.entity())) {
      State before = new State(snapshot);
      // A restart of Home Assistant renews every time, so only the values can tell.
      if (!hasValue(snapshot, state)) {
        release(before, state);
      }
      changedUnseen += before.lastChanged().equals(state.lastChanged()) ? 0 : 1;
    }
    remember(state, snapshots);
  }

  private void release(State before, State after) {
    try {
      progress.emit(after.changeFrom(before));
    } catch (InvalidInputException unreadableTime) {
      progress.warn(
          after.entity(),
          "a state of " + after.entity() + " was left out, since its last_updated is not a time",
          "check the integration that provides it");
    }
  }

  private void remember(State state, Map<String, Json> snapshots) {
    Map<String, Json> attributes = new LinkedHashMap<>();
    if (state.entity().startsWith("device_tracker.")) {
      keptAttributes.forEach(name -> attributes.put(name, state.attribute(name)));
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

  private boolean hasValue(Json snapshot, State state) {
    return snapshot.at("state").equals(state.value())
        || snapshot.at("digest").asText().equals(digest(state));
  }

  private String digest(State state) {
    return Text.fingerprint(progress.id().toString(), state.entity(), state.value().asText())
        .toString();
  }

  private Map<String, Json> snapshots(List<State> states) {
    return new HashMap<>(progress.snapshots(states.stream().map(State::entity).toList()));
  }

  private void warnOfIdlePatterns(List<State> states) {
    List<String> entities = states.stream().map(State::entity).toList();
    List<String> idle =
        globs.stream()
            .filter(glob -> entities.stream().noneMatch(new Patterns(List.of(glob))::matches))
            .toList();
    if (idle.isEmpty()) {
      progress.withdrawWarning("entity_ids");
    } else {
      progress.warn(
          "entity_ids",
          "no entity matched " + String.join(", ", idle) + " when Lull connected",
          "check the spelling in entity_ids, unless Home Assistant was still starting");
    }
  }
}
