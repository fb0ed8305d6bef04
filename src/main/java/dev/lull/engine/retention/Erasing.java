package dev.lull.engine.retention;

import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** An erasure in progress: whose data it removes, and what it has removed so far. */
public final class Erasing {

  private static final List<String> OUT_OF_REACH =
      List.of(
          "What sinks have delivered is with their receivers, and backups keep what they hold.",
          "Events that only mention this entity are kept, as are those of other sources but its stages.",
          "PostgreSQL reuses the space of deleted rows only after its next vacuum.");

  /** Why events of other entities must go with this entity's. */
  enum SideEffect {
    WINDOW(
        "Waiting events of other entities that will never be released: %d. Their shared window"
            + " keeps no copy of them apart from this entity's event."),
    LATEST(
        "Events of other entities that no sink will get from now on: %d. They were folded into a"
            + " released event of this entity."),
    MERGE(
        "Events of other entities whose data goes too: %d. They were merged with this entity's,"
            + " and a merge cannot be undone.");

    private final String sentence;

    SideEffect(String sentence) {
      this.sentence = sentence;
    }

    String describe(long count) {
      return sentence.formatted(count) + " Their history stays.";
    }
  }

  final Erased erased;
  final Set<Long> deletedEvents = new HashSet<>();
  final List<Long> changedEvents = new ArrayList<>();

  /** How many of the entity's events joined each window whose key is not the entity. */
  private final Map<UUID, Long> joined;

  private final Map<String, Long> removed = new LinkedHashMap<>();
  private final Map<SideEffect, Long> sideEffects = new EnumMap<>(SideEffect.class);

  Erasing(Erased erased, Map<UUID, Long> joined) {
    this.erased = erased;
    this.joined = joined;
  }

  public String source() {
    return erased.source();
  }

  /** Empty if only some of a stage's events go, which are copies of erased ones. */
  public Optional<String> entity() {
    return erased instanceof ErasedEntity whole ? Optional.of(whole.entity()) : Optional.empty();
  }

  /** The ids of the released events that are about to be deleted. */
  public Collection<Long> deletedEvents() {
    return deletedEvents;
  }

  /** The ids of the released events that stay, with the entity's items or values taken out. */
  public Collection<Long> changedEvents() {
    return changedEvents;
  }

  /** Counts removed things under a name in the plural, such as "snapshots". */
  public void count(String what, long count) {
    if (count > 0) {
      removed.merge(what, count, Long::sum);
    }
  }

  Set<UUID> joinedWindows() {
    return joined.keySet();
  }

  /** Counts the other entities' events in a window of this size that goes whole. */
  void countOthers(SideEffect effect, UUID window, long size) {
    long others = size - joined.getOrDefault(window, size);
    if (others > 0) {
      sideEffects.merge(effect, others, Long::sum);
    }
  }

  Erasure result() {
    return new Erasure(
        removed,
        sideEffects.entrySet().stream()
            .map(lost -> lost.getKey().describe(lost.getValue()))
            .toList(),
        OUT_OF_REACH);
  }
}
