package dev.lull.source.http;

import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.rules.event.TraceContext;
import dev.lull.source.Draft;
import dev.lull.source.DropAndRedact;
import dev.lull.source.body.BodyFormats;
import dev.lull.support.http.Problem;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The events of one request, checked against its limits as they are added. */
final class Decoded {

  /** Each event may exceed the limit by this much, for a generated id and a preset's prefix. */
  private static final long ADDED_PER_EVENT = 64;

  private final String source;
  private final DropAndRedact dropAndRedact;
  private final int maxSize;
  private final Inbound request;
  private final TraceContext trace;
  private final long addedPerEvent;
  private final List<Incoming> events = new ArrayList<>(1);
  private List<String> notes = List.of();
  private @Nullable Draft first;
  private long dataSize;
  private long otherSize;

  Decoded(String source, DropAndRedact dropAndRedact, int maxSize, Inbound request) {
    this.request = request;
    this.trace = TraceContext.ofHeaders(request.head()::headerValues);
    this.addedPerEvent = ADDED_PER_EVENT + trace.size();
    this.dropAndRedact = dropAndRedact;
    this.source = source;
    this.maxSize = maxSize;
  }

  void add(Draft draft) {
    if (events.size() == BodyFormats.MAX_EVENTS) {
      throw BodyFormats.tooManyEvents();
    }
    draft.meta = trace.addTo(draft.meta);
    try {
      events.add(dropAndRedact.apply(draft.toIncoming(source)));
    } catch (InvalidInputException e) {
      throw e.at("event " + events.size());
    }
    first = first == null ? draft : first;
    Event event = events.get(events.size() - 1).event();
    otherSize += event.size() - event.data().length();
    dataSize += event.data().length();
    // Data is counted apart, since an object without "data" has its type and ids in its data too.
    if (dataSize > maxSize || otherSize > maxSize + addedPerEvent * events.size()) {
      throw Problem.tooLarge(
          "the events come to more than server.max_body (" + maxSize + " bytes) after map");
    }
    request.requireMemory(dataSize + otherSize, events.size());
  }

  void applyIdempotencyKey(@Nullable String key) {
    if (key == null || key.isBlank() || first == null) {
      return;
    }
    if (events.size() > 1) {
      notes =
          List.of("Idempotency-Key applies to a single event only; give each event an event_id");
    } else if (events.get(0).dedupeId() == null) {
      first.id = Json.of(key.replaceFirst("^\"(.+)\"$", "$1"));
      events.set(0, dropAndRedact.apply(first.toIncoming(source)));
    }
  }

  List<Incoming> events() {
    return events;
  }

  List<String> notes() {
    return notes;
  }
}
