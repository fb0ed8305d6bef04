package dev.lull.source.sender;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.json.Json;
import dev.lull.json.JsonReader;
import dev.lull.source.Draft;
import dev.lull.source.http.Inbound;
import dev.lull.text.InvalidInputException;
import dev.lull.text.Text;
import java.util.Base64;
import java.util.function.Consumer;
import java.util.function.Function;

/** A message that Google Cloud Pub/Sub pushed. */
record PubSub(Json body, Json message) {

  /** Hands a pushed message to the reader. Anything else is taken to be in Lull's own format. */
  static void decode(Inbound request, Function<PubSub, Draft> reader, Consumer<Draft> events) {
    Json body = request.values().get(0);
    if (request.values().size() == 1
        && body.at("message").isObject()
        && body.at("event_type").isNull()) {
      events.accept(reader.apply(new PubSub(body, body.at("message"))));
    } else {
      request.forEachInLullFormat(events);
    }
  }

  Json attribute(String name) {
    return message.at("attributes", name);
  }

  /** An event with the message's id and time, and its decoded data. */
  Draft draft() {
    Draft draft =
        new Draft(body).data(data()).id(message.at("messageId")).time(message.at("publishTime"));
    draft.idScope = body.at("subscription").asText();
    return draft;
  }

  private Json data() {
    String encoded = message.at("data").asText().replace('-', '+').replace('_', '/');
    try {
      return encoded.isEmpty()
          ? Json.EMPTY_OBJECT
          : JsonReader.parse(Text.decode(Base64.getDecoder().decode(encoded), UTF_8));
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException("message.data is not base64");
    } catch (InvalidInputException e) {
      throw e.at("message.data");
    }
  }
}
