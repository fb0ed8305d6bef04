package dev.lull.source.http;

import dev.lull.source.Draft;
import dev.lull.source.LullFormat;
import dev.lull.source.Mapping;
import dev.lull.support.expression.Expression;
import dev.lull.support.http.Token;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonPath;
import dev.lull.support.text.InvalidInputException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How a source gets from a request to drafts of events.
 *
 * @param unwrap gives the real body, where a sender has put it inside another
 * @param maps the preset's map and then the source's own, which amends the first one's drafts
 */
public record RequestDecoder(
    Format format, Hidden hidden, @Nullable Expression unwrap, List<Mapping> maps) {

  /** What a body holds before any map is applied. */
  public enum Format {
    /** Events in Lull's own format. */
    LULL,
    CLOUDEVENTS,
    /** JSON, a form, XML or text, in which a map finds the events. */
    ANY
  }

  /** Where a request may carry a token. Nothing that makes an event sees these places. */
  public record Hidden(List<String> headers, List<String> parameters, @Nullable JsonPath inBody) {

    public static final Hidden USUAL =
        new Hidden(List.of("Authorization", "Proxy-Authorization"), Token.PARAMETERS, null);
  }

  static final RequestDecoder PLAIN =
      new RequestDecoder(Format.LULL, Hidden.USUAL, null, List.of());

  /** Takes the token out of an authenticated request's body, and the body out of its wrapping. */
  void prepare(Inbound request) {
    JsonPath token = hidden.inBody();
    if (token != null && request.get("body") != null) {
      request.replaceValues(request.values().stream().map(token::removeFrom).toList());
    }
    try {
      Json inner = unwrap == null ? Json.NULL : unwrap.evaluate(request);
      if (!inner.isNull()) {
        request.replaceValues(List.of(inner));
      }
    } catch (InvalidInputException e) {
      throw e.at("unwrap");
    }
  }

  void decode(Inbound request, Consumer<Draft> events) {
    long[] count = {0};
    Consumer<Draft> found =
        draft -> {
          draft.position = count[0]++;
          map(0, draft, request, events);
        };
    switch (format) {
      case LULL -> request.forEachItem(item -> found.accept(LullFormat.draft(item)));
      case CLOUDEVENTS -> CloudEvents.decode(request, found);
      case ANY -> {
        boolean isXml = request.isXml();
        for (Json value : request.values()) {
          Draft draft = new Draft(value);
          draft.isXml = isXml;
          found.accept(draft);
        }
      }
    }
  }

  private void map(int step, Draft draft, Inbound request, Consumer<Draft> events) {
    if (step == maps.size()) {
      events.accept(draft);
    } else {
      maps.get(step).apply(draft, request, mapped -> map(step + 1, mapped, request, events));
    }
  }
}
