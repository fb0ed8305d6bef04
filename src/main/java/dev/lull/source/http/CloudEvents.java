package dev.lull.source.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.source.Draft;
import dev.lull.source.body.BodyFormats;
import dev.lull.support.http.Problem;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import java.net.URLDecoder;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** CloudEvents 1.0 over HTTP: binary, structured and batch. Other attributes go to meta. */
final class CloudEvents {

  private static final String STRUCTURED = "application/cloudevents";

  private CloudEvents() {}

  static void decode(Inbound request, Consumer<Draft> events) {
    String type = BodyFormats.mediaType(request.contentType());
    if (type.startsWith(STRUCTURED) && type.contains("+") && !type.endsWith("+json")) {
      throw new Problem(415, "CloudEvents are read as JSON, not as " + Text.brief(type, 60));
    }
    // Without ce- headers it can only be structured, as when curl names no type.
    if (!type.startsWith(STRUCTURED)
        && request.head().headers().keySet().stream().anyMatch(name -> name.startsWith("ce-"))) {
      events.accept(binary(request));
      return;
    }
    request.forEachItem(event -> events.accept(draft(event, event.members())));
  }

  private static Draft binary(Inbound request) {
    Map<String, Json> attributes = new LinkedHashMap<>();
    request
        .head()
        .headers()
        .forEach(
            (name, value) -> {
              if (name.startsWith("ce-")) {
                attributes.put(name.substring(3), Json.of(unquote(name, value)));
              }
            });
    String type = BodyFormats.mediaType(request.contentType());
    attributes.put("datacontenttype", Json.of(request.head().header("Content-Type")));
    if (request.bytes().length == 0) {
      attributes.put("data", Json.NULL);
    } else if (type.isEmpty() || type.endsWith("json") || type.equals(BodyFormats.FORM)) {
      attributes.put(
          "data",
          request.values().size() == 1 ? request.values().get(0) : Json.of(request.values()));
    } else if (type.startsWith("text/") || type.endsWith("xml")) {
      attributes.put("data", Json.of(BodyFormats.text(request.bytes(), request.contentType())));
    } else {
      attributes.put("data_base64", Json.of(Base64.getEncoder().encodeToString(request.bytes())));
    }
    return draft(attributes.getOrDefault("data", Json.NULL), attributes);
  }

  private static Draft draft(Json body, Map<String, Json> attributes) {
    attributes.values().removeIf(Json::isNull);
    Draft draft = new Draft(body);
    for (String required : List.of("type", "source", "id", "specversion")) {
      if (attributes.getOrDefault(required, Json.NULL).asText().isEmpty()) {
        draft.flaw = "the CloudEvents attribute \"" + required + "\" is missing";
      }
    }
    Json source = attributes.getOrDefault("source", Json.NULL);
    draft.idScope = source.asText();
    draft
        .type(attributes.remove("type"))
        .id(attributes.remove("id"))
        .time(attributes.remove("time"));
    // Without a subject, the source may send events about any number of things.
    if (attributes.containsKey("subject")) {
      draft.entity(source, attributes.get("subject"));
    }
    Json encoded = attributes.remove("data_base64");
    draft.data(Json.of(attributes.remove("data")).or(Json.of(encoded)));
    if (encoded != null) {
      attributes.put("datacontentencoding", Json.of("base64"));
    }
    draft.meta = Json.of(attributes);
    return draft;
  }

  private static String unquote(String header, String value) {
    boolean quoted = value.length() > 1 && value.startsWith("\"") && value.endsWith("\"");
    String bare =
        quoted ? value.substring(1, value.length() - 1).replaceAll("\\\\(.)", "$1") : value;
    try {
      // The server reads a header byte for byte.
      return Text.decode(
          URLDecoder.decode(bare.replace("+", "%2B"), ISO_8859_1).getBytes(ISO_8859_1), UTF_8);
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(header + ": a % is not followed by two hex digits");
    } catch (InvalidInputException e) {
      throw e.at(header);
    }
  }
}
