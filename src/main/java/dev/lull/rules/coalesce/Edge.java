package dev.lull.rules.coalesce;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.event.Event;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonMerge;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The opening or the closing of a window.
 *
 * @param at when it happened, in the rule's time
 * @param releases whether an event goes out. A flap that reverted, for example, releases none
 * @param endsEntity whether the event that goes out ends its entity
 * @param otherLane the lane key of a newer event that must not overtake this one, if there is one
 */
public record Edge(
    Window window,
    ClosedBy closedBy,
    Instant at,
    boolean releases,
    boolean endsEntity,
    @Nullable String otherLane) {

  Edge(Window window, ClosedBy closedBy, Instant at, boolean releases) {
    this(window, closedBy, at, releases, false, null);
  }

  public boolean closing() {
    return closedBy != ClosedBy.OPENED;
  }

  /** When it was due on the gateway's clock, however much later it is carried out. */
  public Instant dueAt() {
    if (!window.policy().inEventTime()) {
      return at;
    }
    return closedBy == window.deadlineCause() ? window.flushAt() : window.heldSince();
  }

  /** How many events the released one stands for. */
  public long count() {
    return closing() ? window.restCount() : window.count();
  }

  /** Whether an operator or an event discarded events that the window would have released. */
  public boolean cancelled() {
    return closing() && !releases && window.releasesOnClose() && !reverted();
  }

  /** Whether the window went quiet on the value from before it opened. */
  public boolean reverted() {
    return closedBy == ClosedBy.QUIET && !releases && window.policy().emit() == Policy.Emit.LAST;
  }

  /** The same edge, with the whole contents of a window that was stored. */
  public Edge with(Contents contents) {
    return new Edge(window.with(contents), closedBy, at, releases, endsEntity, otherLane);
  }

  /** Names the events that the released one must be delivered in order with. */
  public String laneKey(WindowKey key, @Nullable String entityId) {
    return otherLane != null ? otherLane : window.policy().laneKey(key.key(), entityId);
  }

  Edge endingEntity() {
    return new Edge(window, closedBy, at, releases, true, otherLane);
  }

  /** An edit may put an entity's next event in another lane, so the older event moves there too. */
  Edge inLaneOf(Route newer) {
    return new Edge(window, closedBy, at, releases, endsEntity, newer.laneKey());
  }

  /** The event that goes out. */
  public Event event() {
    Event held = requireNonNull(window.contents().held());
    Policy policy = window.policy();
    Map<String, Object> added = new LinkedHashMap<>();
    String id = held.id();
    if (count() > 1) {
      added.put("coalesced", true);
      added.put("coalesced_count", count());
      added.put("first_seen_at", window.firstSeenAt());
      added.put("last_seen_at", window.lastSeenAt());
    }
    if (policy.summarize() != null) {
      added.put("summary", window.summary().results());
    }
    if (policy.emit() == Policy.Emit.BOTH) {
      String edge = closing() ? "last" : "first";
      added.put("edge", edge);
      id += ":" + edge;
    }
    Json data = held.data();
    if (policy.keepsParts()) {
      List<Contents.Part> parts = window.contents().parts();
      if (policy.inEventTime()) {
        // Late events go before newer ones. The sort is stable, so equal times go by arrival.
        parts.sort(Comparator.comparing(Contents.Part::seenAt));
      }
      parts = withoutReplaced(parts);
      List<Json> all = parts.stream().map(Contents.Part::data).toList();
      if (policy.aggregation() == Policy.Aggregation.COLLECT) {
        added.put("items", parts.stream().map(Contents.Part::item).toList());
        data = Json.of(all);
      } else if (all.size() > 1) {
        data = JsonMerge.of(all);
      }
    }
    return new Event(
        id, held.type(), held.entityId(), held.occurredAt(), data, withMembers(held.meta(), added));
  }

  /** Applies {@code unique_by}: a part replaces the earlier one that has its unique value. */
  private static List<Contents.Part> withoutReplaced(List<Contents.Part> parts) {
    List<Contents.Part> kept = new ArrayList<>(parts.size());
    Map<String, Integer> places = new HashMap<>();
    for (Contents.Part part : parts) {
      Integer place =
          part.uniqueValue() == null ? null : places.putIfAbsent(part.uniqueValue(), kept.size());
      if (place == null) {
        kept.add(part);
      } else {
        kept.set(place, part);
      }
    }
    return kept;
  }

  private static Json withMembers(Json meta, Map<String, Object> added) {
    if (added.isEmpty()) {
      return meta;
    }
    Map<String, Object> members = new LinkedHashMap<>(meta.members());
    members.putAll(added);
    return Json.of(members);
  }
}
