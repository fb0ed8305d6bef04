package dev.lull.source.fetch;

import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.source.Draft;
import dev.lull.source.DropAndRedact;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import org.jspecify.annotations.Nullable;

/**
 * Checks what a source has fetched. No sender could correct an invalid draft, so it is kept as a
 * rejected event.
 */
public final class Drafts {

  private Drafts() {}

  public static Incoming toIncoming(Draft draft, String source, DropAndRedact dropAndRedact) {
    try {
      return draft.toIncoming(source);
    } catch (InvalidInputException e) {
      // The paths of redact refer to a mapped event, so they cannot be applied to this draft's
      // data.
      Json data = dropAndRedact.redactsAnything() ? Json.NULL : draft.data;
      Event event =
          new Event(Event.newId(), "unreadable", entity(draft), null, data, Json.EMPTY_OBJECT);
      return new Incoming(event, null).reject(dropAndRedact.safe(String.valueOf(e.getMessage())));
    }
  }

  /**
   * The draft's entity, if it has a valid one, so that erasing it removes the rejected event too.
   */
  private static @Nullable String entity(Draft draft) {
    String entity = draft.entity.isString() || draft.entity.isNumber() ? draft.entity.asText() : "";
    return entity.isEmpty() || entity.length() > 1000 ? null : entity;
  }
}
