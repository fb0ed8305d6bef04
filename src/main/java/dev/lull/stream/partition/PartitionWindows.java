package dev.lull.stream.partition;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.coalesce.AffectedKey;
import dev.lull.rules.coalesce.Arrival;
import dev.lull.rules.coalesce.Edge;
import dev.lull.rules.coalesce.KeyState;
import dev.lull.rules.coalesce.Outcome;
import dev.lull.rules.coalesce.Route;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.rules.coalesce.WindowKey;
import dev.lull.rules.coalesce.WindowStore;
import dev.lull.rules.coalesce.Windows;
import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.Event;
import dev.lull.stream.metrics.PartitionCounts;
import dev.lull.stream.state.DeadlineIndex;
import dev.lull.stream.state.KeyId;
import dev.lull.stream.state.KeyRow;
import dev.lull.stream.state.KeyRows;
import dev.lull.support.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Puts a partition's events and deadlines through the rules, and releases what they give. */
final class PartitionWindows {

  private static final int CLOSED_AT_ONCE = 256;

  private final KeyRows keys;
  private final Outputs outputs;
  private final PartitionCounts counts;
  private final IntPredicate ownsGroup;

  /** {@code ownsGroup} tells by its hash whether a group belongs to this partition. */
  PartitionWindows(KeyRows keys, Outputs outputs, PartitionCounts counts, IntPredicate ownsGroup) {
    this.ownsGroup = ownsGroup;
    this.keys = keys;
    this.outputs = outputs;
    this.counts = counts;
  }

  /**
   * Folds or passes an event that is neither a duplicate nor rejected.
   *
   * @param sentBy the hash of the group that the sending partition gave the event. If that
   *     partition ran other rules, an older window of the entity may be in that group
   */
  Outcome take(SourceRules source, Route route, int sentBy, Instant now) {
    Outcome outcome =
        new Windows(new Step(route, sentBy, now).affecting(source, route))
            .accept(withEdits(source), route, now);
    if (outcome == Outcome.PASSED) {
      outputs.release(
          new Envelope(Envelope.NO_ID, Envelope.NO_ID, source.name(), now, route.event()));
      counts.current().released(source.name(), "", null);
    }
    keys.trim();
    return outcome;
  }

  /** Closes or cancels windows here, for an event that goes on to another partition. */
  void closeOlder(SourceRules source, Route route, int sentBy, Instant now) {
    new Windows(new Step(null, sentBy, now).affecting(source, route))
        .closeOlder(withEdits(source), route, now);
    keys.trim();
  }

  /** Closes a key's window, if it has one, because its entity's events now go elsewhere. */
  void closeForEdit(KeyId id, Instant now) {
    KeyRow key = keys.load(id);
    if (key.state().window() != null) {
      Step step = new Step(null, id.group(), now);
      new Windows(step).closeForEdit(step.add(key), now);
    }
    keys.trim();
  }

  /** Closes the first of the windows that are due, and says whether there may be more. */
  boolean closeSomeDue(Instant now) {
    for (int woken = 0; woken < CLOSED_AT_ONCE; woken++) {
      DeadlineIndex.Entry entry = keys.nextToWake(now);
      if (entry == null) {
        return false;
      }
      KeyRow key = keys.wake(entry);
      if (key != null) {
        counts.current().promoted(Duration.between(key.window().flushAt(), now));
        Step step = new Step(null, key.id().group(), now);
        new Windows(step).expire(step.add(key), now);
      }
      keys.trim();
    }
    return true;
  }

  /** The stream keeps no time of an edit, so the rules check every window while old ones exist. */
  private SourceRules withEdits(SourceRules source) {
    return keys.hasWindowsFromBeforeAnEdit(source.name()) ? source.edited(Instant.MAX) : source;
  }

  /** The store as the rules see it during one event or one deadline. */
  private final class Step implements WindowStore {

    private final Map<UUID, KeyRow> others = new HashMap<>(2);
    private final @Nullable Arrival arrival;
    private final int sentBy;
    private final Instant now;
    private @Nullable KeyRow own;

    Step(@Nullable Route route, int sentBy, Instant now) {
      this.sentBy = sentBy;
      this.arrival = route instanceof Arrival bound ? bound : null;
      this.now = now;
    }

    /** Loads the other keys that the event affects. */
    Step affecting(SourceRules source, Route route) {
      for (AffectedKey affected : source.keysAffectedBy(route)) {
        others.put(affected.key().id(), keys.load(KeyId.of(affected, route.event())));
      }
      return this;
    }

    WindowKey add(KeyRow key) {
      others.put(key.id().id(), key);
      return key.windowKey();
    }

    @Override
    public KeyState state(WindowKey key) {
      return row(key).state();
    }

    @Override
    public void put(WindowKey key, KeyState state) {
      KeyRow row = row(key);
      if (state.window() != null && arrival == null) {
        keys.putPostponed(row, state);
      } else if (state.window() != null) {
        keys.putOpen(row, state, requireNonNull(arrival), now);
      } else if (!row.state().equals(KeyState.NEW) || ownsGroup.test(row.id().group())) {
        // A deletion may visit two partitions, and only its entity's is to remember it.
        keys.putClosed(row, state);
      }
    }

    /** Besides the entity's group it searches the event's, where a rule's own key puts windows. */
    @Override
    public Collection<WindowKey> holding(String source, String entityId) {
      int ofEntity = KeyId.hash(entityId);
      int group = arrival == null ? ofEntity : KeyId.of(arrival).group();
      return keys.holding(source, entityId, ofEntity, group, sentBy).stream()
          .map(this::add)
          .toList();
    }

    @Override
    public Event held(WindowKey key) {
      return row(key).held();
    }

    @Override
    public void crossed(WindowKey key, Edge edge) {
      Edge whole = edge.closing() ? edge.with(keys.remove(row(key), edge.window())) : edge;
      if (edge.releases()) {
        outputs.release(
            new Envelope(
                Envelope.NO_ID,
                Envelope.NO_ID,
                key.source(),
                now,
                whole.event(),
                key.rule(),
                Text.word(edge.closedBy())));
        Duration hold = edge.closing() ? Duration.between(edge.window().heldSince(), now) : null;
        counts.current().released(key.source(), key.rule(), hold);
      }
    }

    /** Every key but the event's own has been loaded before the rules name it. */
    private KeyRow row(WindowKey key) {
      KeyRow other = others.get(key.id());
      if (other != null) {
        return other;
      }
      if (own == null) {
        own = keys.load(KeyId.of(requireNonNull(arrival)));
      }
      return own;
    }
  }
}
