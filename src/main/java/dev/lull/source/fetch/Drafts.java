package dev.lull.source.fetch;

import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.source.Draft;
import dev.lull.source.DropAndRedact;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import org.jspecify.annotations.Nullable;

/** Checks what a source found. Nobody can be told to send it again, so what is bad is kept. */
final class Drafts {

  private Drafts() {}

  static Incoming toIncoming(Draft draft, String source, DropAndRedact screen) {
    try {
      return draft.toIncoming(source);
    } catch (InvalidInputException e) {
      // The paths to redact are those of a mapped event, which this did not become.
      Json data = screen.redactsAnything() ? Json.NULL : draft.data;
      Event event =
          new Event(Event.newId(), "unreadable", entity(draft), null, data, Json.EMPTY_OBJECT);
      return new Incoming(event, null).reject(screen.safe(String.valueOf(e.getMessage())));
    }
  }

  /** So that erasing the entity removes the rejected event too. */
  private static @Nullable String entity(Draft draft) {
    String entity = draft.entity.isString() || draft.entity.isNumber() ? draft.entity.asText() : "";
    return entity.isEmpty() || entity.length() > 1000 ? null : entity;
  }
}
