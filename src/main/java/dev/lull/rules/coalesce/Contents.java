package dev.lull.rules.coalesce;

import dev.lull.rules.event.Event;
import dev.lull.rules.event.TraceContext;
import dev.lull.support.json.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The events in a window. No decision depends on them, so a stored window is loaded without them,
 * and this then holds only what has arrived since. The parts are an immutable linked list, so
 * adding one copies nothing.
 */
public final class Contents {

  public static final Contents NONE = new Contents(null, null);

  private final @Nullable Event held;
  private final @Nullable Link last;

  /**
   * What a merging or collecting window keeps of one event.
   *
   * @param item its entry in {@code meta.items}. A merging window has it only if entities share the
   *     window or it is a stage's, so that one event can be erased
   * @param seenAt when the event happened, in the rule's time
   * @param uniqueValue the result of {@code unique_by}. A later part with the same replaces this
   *     one
   */
  public record Part(Json data, @Nullable Json item, Instant seenAt, @Nullable String uniqueValue) {

    /** The bytes counted for a part beside its text, so that tiny parts also fill a window. */
    private static final int OVERHEAD = 64;

    static Part of(Arrival arrival, Instant now) {
      Event event = arrival.event();
      Policy policy = arrival.rule().policy();
      Json item =
          policy.aggregation() == Policy.Aggregation.COLLECT
                  || !policy.groupsByEntity()
                  || arrival.isStaged()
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
      return new Part(
          event.data(),
          item == null ? null : TraceContext.ofMeta(event.meta()).addTo(item),
          arrival.rankedTime(now),
          arrival.uniqueValue());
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

  /** The whole contents: what was stored, followed by what has arrived since. */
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
