package dev.lull.source.homeassistant;

import dev.lull.source.fetch.Progress;
import dev.lull.support.json.Json;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds what happened while Lull was not connected. The list of all states shows which entities
 * have changed, and Home Assistant's history has the states in between. An entity's new changes are
 * held back until its older ones have been released.
 */
final class CatchUp {

  static final String HISTORY = "history/history_during_period";

  /** The recorder writes to its database every five seconds, unless it is told otherwise. */
  private static final Duration RECORDER_LAG = Duration.ofSeconds(6);

  static final Duration BETWEEN_TRIES = Duration.ofSeconds(1);
  private static final Duration ANSWER_WITHIN = Duration.ofMinutes(1);

  /**
   * History has no pages. To keep an answer within the size limit even for busy sensors, a
   * request's span times its number of entities is at most this long.
   */
  private static final Duration MAX_HISTORY = Duration.ofDays(1);

  private static final int PAGE = 500;

  private final Progress progress;
  private final Entities entities;

  /** For each entity that waits, the states that this connection has seen, oldest first. */
  private final Map<String, List<EntityState>> waiting = new LinkedHashMap<>();

  private Optional<Instant> listedAt = Optional.empty();
  private Instant newest = Instant.EPOCH;
  private List<String> asked = List.of();
  private Instant askedAt = Instant.EPOCH;
  private Instant notBefore = Instant.EPOCH;
  private int unrecorded;
  private boolean done;

  CatchUp(Progress progress, Entities entities) {
    this.progress = progress;
    this.entities = entities;
  }

  boolean isDone() {
    return done;
  }

  /** How long the session may wait for messages before it must call {@link #nextRequest} again. */
  Duration timeout() {
    return done ? ANSWER_WITHIN : BETWEEN_TRIES;
  }

  /**
   * Keeps a change for later if its entity's history is still awaited, and tells whether it did.
   */
  boolean holdsBack(StateChange change) {
    boolean waits = listedAt.isEmpty() || waiting.containsKey(change.after().entity());
    if (waits) {
      Stream.of(change.before(), change.after()).filter(EntityState::exists).forEach(this::add);
    }
    return waits;
  }

  /** Handles the list of all states. Only an entity that changed in the gap needs its history. */
  void listed(Json list) {
    List<EntityState> states = list.elements().map(EntityState::new).toList();
    listedAt = Optional.of(progress.now());
    newest =
        states.stream().map(EntityState::changedAt).max(Comparator.naturalOrder()).orElse(newest);
    entities.followedAmong(states).forEach(this::add);
    release(
        waiting.entrySet().stream()
            .filter(entity -> !entities.mayHaveMissedSome(entity.getValue().get(0)))
            .map(Map.Entry::getKey)
            .toList(),
        Json.NULL);
  }

  /** The command that asks for the next piece of history, if it is time for one. */
  Optional<Json> nextRequest() {
    Instant now = progress.now();
    if (!asked.isEmpty() && now.isAfter(askedAt.plus(ANSWER_WITHIN))) {
      doWithoutHistory();
    }
    if (done || listedAt.isEmpty() || !asked.isEmpty() || now.isBefore(notBefore)) {
      return Optional.empty();
    }
    Instant from = Times.later(entities.seenUntil(), newest.minus(MAX_HISTORY));
    long seconds = Math.max(1, Duration.between(from, newest).toSeconds());
    boolean withAttributes = EntityState.needsAttributes(waiting.keySet().iterator().next());
    asked =
        waiting.keySet().stream()
            .filter(entity -> EntityState.needsAttributes(entity) == withAttributes)
            .limit(Math.min(PAGE, MAX_HISTORY.toSeconds() / seconds))
            .toList();
    askedAt = now;
    return Optional.of(
        Json.object(
            "type",
            HISTORY,
            "entity_ids",
            asked,
            "start_time",
            from.toString(),
            "include_start_time_state",
            false,
            "no_attributes",
            !withAttributes));
  }

  /**
   * Handles an answer with history. An entity whose history ends too early is asked for again, for
   * a while.
   */
  void recorded(Json history) {
    Map<String, Json> rows = history.members();
    List<String> incomplete =
        asked.stream()
            .filter(entity -> !isComplete(entity, rows.getOrDefault(entity, Json.NULL)))
            .toList();
    List<String> ready = new ArrayList<>(asked);
    asked = List.of();
    if (listedAt.filter(listed -> askedAt.isBefore(listed.plus(RECORDER_LAG))).isPresent()
        && !incomplete.isEmpty()) {
      ready.removeAll(incomplete);
      notBefore = progress.now().plus(BETWEEN_TRIES);
    } else {
      unrecorded += incomplete.size();
    }
    release(ready, history);
  }

  /** Releases what waits, when Home Assistant has no history or does not answer. */
  void doWithoutHistory() {
    asked = List.of();
    unrecorded += waiting.size();
    release(List.copyOf(waiting.keySet()), Json.NULL);
  }

  private void add(EntityState state) {
    waiting.computeIfAbsent(state.entity(), entity -> new ArrayList<>()).add(state.detached());
  }

  private List<EntityState> seen(String entity) {
    return waiting.getOrDefault(entity, List.of());
  }

  private boolean isComplete(String entity, Json rows) {
    EntityState first = seen(entity).get(0);
    return rows.elements().anyMatch(row -> !EntityState.recorded(entity, row).precedes(first));
  }

  private void release(List<String> ready, Json history) {
    Map<String, Json> rows = history.members();
    for (int from = 0; from < ready.size(); from += PAGE) {
      List<String> page = ready.subList(from, Math.min(from + PAGE, ready.size()));
      Map<String, Json> snapshots = entities.snapshots(page);
      for (String entity : page) {
        List<EntityState> seen = seen(entity);
        Stream<EntityState> missed =
            rows.getOrDefault(entity, Json.NULL)
                .elements()
                .map(row -> EntityState.recorded(entity, row))
                .filter(state -> state.precedes(seen.get(0)));
        entities.replay(missed, seen, snapshots);
        waiting.remove(entity);
      }
      progress.commit();
    }
    if (waiting.isEmpty() && !done) {
      finish();
    }
  }

  private void finish() {
    done = true;
    Instant from = entities.seenUntil();
    if (unrecorded > 0
        || (from.isAfter(Instant.EPOCH) && from.isBefore(newest.minus(MAX_HISTORY)))) {
      progress.warn(
          "gap",
          "Lull was not connected from %s to %s, and %s"
              .formatted(
                  from.truncatedTo(ChronoUnit.SECONDS),
                  newest.truncatedTo(ChronoUnit.SECONDS),
                  unrecorded > 0
                      ? "Home Assistant gave no history for %d entities that changed or restarted then"
                          .formatted(unrecorded)
                      : "has read the history of only the last day"),
          "each state that differs was released, but states in between may be lost; see that Home Assistant's history is on, and that its recorder leaves none of entity_ids out");
    }
    entities.caughtUp(newest);
  }
}
