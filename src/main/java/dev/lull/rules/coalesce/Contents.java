package dev.lull.rules.coalesce;

import dev.lull.rules.event.Event;
import dev.lull.support.json.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The events in a window. The rules never look at them, so a stored window is loaded without them
 * and this holds only what came since. Adding a part shares the earlier ones.
 */
public final class Contents {

  public static final Contents NONE = new Contents(null, null);

  private final @Nullable Event held;
  private final @Nullable Link last;

  /**
   * What a merging or collecting window keeps of one event.
   *
   * @param item its entry in {@code meta.items}. A merging window has it only if entities share the
   *     window, so that one of them can be erased
   * @param seenAt in the rule's time
   * @param uniqueValue what a later part must have to replace it
   */
  public record Part(Json data, @Nullable Json item, Instant seenAt, @Nullable String uniqueValue) {

    /** What a part costs to hold, beyond its text. It bounds how many a window can have. */
    private static final int OVERHEAD = 64;

    static Part of(Arrival arrival, Instant now) {
      Event event = arrival.event();
      Policy policy = arrival.rule().policy();
      Json item =
          policy.aggregation() == Policy.Aggregation.COLLECT || !policy.groupsByEntity()
              ? Json.object(
                  "event_id",
                  event.id(),
                  "event_type",
                  event.type(),
                  "entity_id",
                  event.entityId(),
                  "occurred_at",
                  event.occurredAt(),
                  "seen_at",
                  arrival.time(now))
              : null;
      return new Part(event.data(), item, arrival.place(now), arrival.uniqueValue());
    }

    int bytes() {
      return data.byteLength() + (item == null ? 0 : item.byteLength()) + OVERHEAD;
    }
  }

  private record Link(Part part, @Nullable Link previous) {}

  private Contents(@Nullable Event held, @Nullable Link last) {
    this.held = held;
    this.last = last;
  }

  public @Nullable Event held() {
    return held;
  }

  /** The parts in order of arrival. */
  public List<Part> parts() {
    List<Part> parts = new ArrayList<>();
    for (Link link = last; link != null; link = link.previous) {
      parts.add(link.part);
    }
    Collections.reverse(parts);
    return parts;
  }

  /** These contents on top of what was stored before them. */
  public Contents after(Event storedHeld, List<Part> storedParts) {
    Contents all = new Contents(held == null ? storedHeld : held, null);
    for (List<Part> parts : List.of(storedParts, parts())) {
      for (Part part : parts) {
        all = all.plus(part);
      }
    }
    return all;
  }

  Contents holding(Event event) {
    return new Contents(event, last);
  }

  Contents plus(Part part) {
    return new Contents(held, new Link(part, last));
  }
}
