package dev.lull.source.mqtt;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.source.Draft;
import dev.lull.source.Mapping;
import dev.lull.source.body.BodyFormats;
import dev.lull.support.json.Json;
import dev.lull.support.text.EventTypes;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import java.util.Base64;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns messages into events. */
final class PayloadReader {

  private static final String DEFAULT_TYPE = "mqtt.message";
  private static final int MAX_BYTES = 8 << 20;

  /** Binary data hardly ever starts like this, though it may well start with a brace. */
  private static final Pattern JSON_OBJECT_START = Pattern.compile("[\\s\\[]*+\\{\\s*+\"");

  private final @Nullable Mapping mapping;

  PayloadReader(@Nullable Mapping mapping) {
    this.mapping = mapping;
  }

  EventTypes eventTypes() {
    return mapping != null && mapping.sets(Mapping.Field.EVENT_TYPE)
        ? EventTypes.ANY
        : EventTypes.of(DEFAULT_TYPE);
  }

  /** Gives the events of a message. A message that cannot be read gives one invalid draft. */
  void read(MqttMessage message, Consumer<Draft> events) {
    Draft draft =
        draft(message.payload(), mapping == null ? "" : message.contentType())
            .type(DEFAULT_TYPE)
            .entity(message.topic());
    if (mapping == null || draft.flaw != null) {
      events.accept(draft);
      return;
    }
    try {
      mapping.apply(draft, name -> message.topic(), events);
    } catch (InvalidInputException e) {
      draft.flaw = e.getMessage();
      events.accept(draft);
    }
  }

  private static Draft draft(byte[] payload, String contentType) {
    if (payload.length > MAX_BYTES) {
      Draft tooLarge = new Draft(Json.NULL);
      tooLarge.flaw = "the payload is larger than 8 MB";
      return tooLarge;
    }
    String text;
    try {
      text = Text.decode(payload, UTF_8);
    } catch (InvalidInputException notText) {
      Draft binary = new Draft(Json.of(Base64.getEncoder().encodeToString(payload)));
      binary.meta = Json.object("encoding", "base64");
      if (JSON_OBJECT_START.matcher(new String(payload, ISO_8859_1)).lookingAt()) {
        binary.flaw = "the payload starts like JSON, and is not UTF-8";
      }
      return binary;
    }
    try {
      return new Draft(BodyFormats.message(text, contentType));
    } catch (InvalidInputException brokenJson) {
      Draft broken = new Draft(Json.of(text));
      broken.flaw = brokenJson.getMessage();
      return broken;
    }
  }
}
