package dev.lull.source.http;

import dev.lull.engine.ingest.Receipt;
import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.support.http.Problem;
import dev.lull.support.http.Reply;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a source would make of a saved request. Nothing is stored, and no rule runs.
 *
 * @param refusedAt the step that refused the request, if one did
 * @param events those that it gives; after a refused credential, those that it would have given
 */
public record RequestCheck(
    Reply answer, @Nullable String refusedAt, List<Incoming> events, List<String> notes) {

  public static RequestCheck run(
      Intake source, byte[] file, List<String> moreHeaders, int maxBody) {
    SavedRequest saved = new SavedRequest(file, moreHeaders);
    RequestCheck result = run(source, saved, maxBody, !saved.isBare());
    if (saved.isBare()) {
      return result.with(result.events, "The file is a bare body, so no credential was checked.");
    }
    if (result.answer.status() != 401) {
      return result;
    }
    // A saved signature soon grows too old, and its events are still what a map's author wants.
    RequestCheck admitted = run(source, saved, maxBody, false);
    return result.with(
        admitted.events,
        "With a good credential the answer would be %d %s"
            .formatted(admitted.answer.status(), admitted.answer.body()));
  }

  private static RequestCheck run(
      Intake source, SavedRequest saved, int maxBody, boolean authenticate) {
    Inbound request = new Inbound(saved, saved.body(), source.decoder(), maxBody, Long.MAX_VALUE);
    try {
      if (saved.body().length > maxBody) {
        request.reach(Inbound.Step.BODY);
        throw BodyReader.tooLarge("the body", maxBody);
      }
      Optional<Reply> handshake =
          source.admit(request, authenticate ? source.proof() : unchecked -> {});
      if (handshake.isPresent()) {
        return new RequestCheck(
            handshake.get(), null, List.of(), List.of("A handshake or probe makes no event."));
      }
      if (source.startsPoll()) {
        return new RequestCheck(
            Reply.OK, null, List.of(), List.of("It makes no event, and starts a poll."));
      }
      Decoded decoded = source.decode(request, maxBody);
      List<Incoming> events = decoded.events();
      Reply answer =
          source.success(request).apply(new Receipt(events.size(), 0, List.of(), decoded.notes()));
      return new RequestCheck(answer, null, events, List.of());
    } catch (Problem | InvalidInputException e) {
      return new RequestCheck(
          Problem.of(e).toReply(), Text.word(request.step()), List.of(), List.of());
    }
  }

  public boolean isRefused() {
    return refusedAt != null;
  }

  public Json toJson() {
    return Json.object(
        "status", answer.status(),
        "content_type", answer.contentType(),
        "body", answer.body(),
        "refused_at", refusedAt,
        "events", events.stream().map(RequestCheck::toJson).toList(),
        "notes", notes);
  }

  /** The answer, followed by one line for each event. */
  public List<String> lines() {
    List<String> lines = new ArrayList<>();
    lines.add(
        (isRefused() ? "Refused at the step \"" + refusedAt + "\": " : "Answer: ")
            + (answer.status() + " " + answer.body()).strip());
    lines.addAll(notes);
    events.forEach(incoming -> lines.add(toJson(incoming).toString()));
    return lines;
  }

  private RequestCheck with(List<Incoming> shown, String note) {
    return new RequestCheck(
        answer, refusedAt, shown, Stream.concat(notes.stream(), Stream.of(note)).toList());
  }

  /** An id that Lull would make up is left out, so that two runs print the same. */
  public static Json toJson(Incoming incoming) {
    Event event = incoming.event();
    Json fields =
        Json.object(
            "event_type", event.type(),
            "entity_id", event.entityId(),
            "event_id", incoming.dedupeId() == null ? null : event.id(),
            "occurred_at", event.occurredAt(),
            "data", event.data(),
            "meta", event.meta());
    Map<String, Json> members = fields.members();
    if (incoming.dropped()) {
      members.put("dropped", Json.of(true));
    } else if (incoming.rejection() != null) {
      members.put("rejected", Json.of(incoming.rejection()));
    }
    return Json.of(members);
  }
}
