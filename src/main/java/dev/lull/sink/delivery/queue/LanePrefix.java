package dev.lull.sink.delivery.queue;

import dev.lull.sink.delivery.DeliveryOutcome;
import dev.lull.sink.delivery.Expiry;
import dev.lull.sink.delivery.QueuePolicy;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The first deliveries of one lane, in order. The very first is the lane's head. */
public final class LanePrefix {

  /** A sink that supersedes reads this far into a lane, to find the newest events. */
  public static final int SUPERSEDING_DEPTH = 1000;

  private static final String PREFIXES =
      """
      (%s) head, LATERAL (
        SELECT head.* UNION ALL (
          SELECT * FROM deliveries WHERE lane = head.lane AND event > head.event AND sink_id + 0 = head.sink_id
          ORDER BY event LIMIT ? - 1)) d
      """;

  private final List<Delivery> deliveries = new ArrayList<>(1);
  private final int depth;
  private final Instant dueAt;

  /** The deliveries that are still worth sending, and how each of the others ends. */
  public record Pruned(List<Delivery> sendable, Map<Long, DeliveryOutcome> dropped) {}

  private record EntityAndType(String entityId, String type) {}

  private LanePrefix(int depth, Instant dueAt) {
    this.dueAt = dueAt;
    this.depth = depth;
  }

  /**
   * A query for the heads that another query gives, each followed by the next rows of its lane. Its
   * last parameter is the depth, which is the most rows of one lane.
   */
  public static String select(String heads, boolean supersedes) {
    return Delivery.select(PREFIXES.formatted(heads), supersedes);
  }

  /**
   * Groups the rows of that query. More than {@code maxRows} mean that a row limit may have cut the
   * last lane short, so that lane is left out.
   */
  public static List<LanePrefix> group(List<Delivery> rows, int depth, int maxRows) {
    List<LanePrefix> prefixes = new ArrayList<>();
    for (Delivery row : rows) {
      Instant dueAt = row.dueAt();
      if (dueAt != null) {
        prefixes.add(new LanePrefix(depth, dueAt));
      }
      prefixes.get(prefixes.size() - 1).deliveries.add(row);
    }
    return rows.size() > maxRows ? prefixes.subList(0, prefixes.size() - 1) : prefixes;
  }

  public Delivery head() {
    return deliveries.get(0);
  }

  public Instant dueAt() {
    return dueAt;
  }

  public long key() {
    return head().laneKey();
  }

  public int size() {
    return deliveries.size();
  }

  public List<Delivery> deliveries() {
    return Collections.unmodifiableList(deliveries);
  }

  /** All but the head. It is never extended, since it may have missed events that were queued. */
  public LanePrefix tail() {
    LanePrefix tail = new LanePrefix(0, dueAt);
    tail.deliveries.addAll(deliveries.subList(1, deliveries.size()));
    return tail;
  }

  /**
   * Adds a delivery that has just been queued, if this is the whole lane. Returns whether it is.
   */
  public boolean extend(Delivery delivery) {
    return isWholeLane() && deliveries.add(delivery);
  }

  /** Finds the deliveries that have expired or are superseded. */
  public Pruned prune(QueuePolicy policy, Instant now) {
    Expiry expiry = policy.expiry();
    boolean supersedes = policy.supersedes();
    if (!expiry.isOn() && !supersedes) {
      return new Pruned(deliveries, Map.of());
    }
    List<Delivery> sendable = new ArrayList<>();
    Map<Long, DeliveryOutcome> dropped = new HashMap<>();
    Newer newer = new Newer();
    for (int i = deliveries.size() - 1; i >= 0; i--) {
      Delivery delivery = deliveries.get(i);
      if (expiry.hasExpired(delivery.event().type(), delivery.queuedAt(), now)) {
        dropped.put(delivery.id(), DeliveryOutcome.EXPIRED);
      } else if (supersedes && (delivery.outdated() || newer.supersede(delivery.event()))) {
        dropped.put(delivery.id(), DeliveryOutcome.SUPERSEDED);
      } else {
        sendable.add(delivery);
        newer.add(delivery.event());
      }
    }
    Collections.reverse(sendable);
    // The unread rest of the lane may supersede what is left here, so that is read again first.
    boolean readsOn = supersedes && !isWholeLane() && dropped.containsKey(head().id());
    return new Pruned(readsOn ? List.of() : sendable, dropped);
  }

  private boolean isWholeLane() {
    return deliveries.size() < depth;
  }

  /** The events that will be sent after the one that is being looked at. */
  private static final class Newer {
    private final Set<EntityAndType> types = new HashSet<>();
    private final Set<String> ended = new HashSet<>();

    void add(Delivery.Facts event) {
      String entity = event.entityId();
      if (entity != null) {
        types.add(new EntityAndType(entity, event.type()));
        if (event.endsEntity()) {
          ended.add(entity);
        }
      }
    }

    boolean supersede(Delivery.Facts event) {
      String entity = event.entityId();
      return entity != null
          && !event.aggregated()
          && (ended.contains(entity) || types.contains(new EntityAndType(entity, event.type())));
    }
  }
}
