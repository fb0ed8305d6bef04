package dev.lull.stream.partition;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.rules.event.Event;
import dev.lull.stream.config.CannotRun;
import dev.lull.support.json.Json;
import dev.lull.support.kafka.TopicLimits;
import dev.lull.support.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The records of the rejected topic. */
final class Rejections {

  static final int LONGEST_REASON = 500;

  /** The length of a UUID, which is the key of every record. */
  static final int KEY_BYTES = 36;

  private Rejections() {}

  /**
   * The record values of a rejection: one, or several pieces if it is too large for the topic.
   * Nothing is cut off, since a window's events may exist nowhere else.
   */
  static List<byte[]> values(
      String source,
      String rule,
      @Nullable String sink,
      String reason,
      Event event,
      Instant now,
      TopicLimits limits) {
    String why = Text.brief(reason, LONGEST_REASON);
    byte[] whole =
        bytes(
            Json.object(
                "created_at", now,
                "source", source,
                "rule", rule.isEmpty() ? null : rule,
                "sink", sink,
                "reason", why,
                "event_id", event.id(),
                "event_type", event.type(),
                "entity_id", event.entityId(),
                "occurred_at", event.occurredAt(),
                "data", event.data(),
                "meta", event.meta()));
    int maxBytes = limits.maxContentBytes() - KEY_BYTES;
    if (whole.length <= maxBytes) {
      return List.of(whole);
    }
    int empty = piece(source, why, Integer.MAX_VALUE, Integer.MAX_VALUE, new byte[0]).length;
    int length = (maxBytes - empty) / 4 * 3;
    if (length <= 0) {
      throw new CannotRun(
          "topic " + limits.topic() + " cannot take a rejection; raise its max.message.bytes");
    }
    int count = (whole.length - 1) / length + 1;
    List<byte[]> pieces = new ArrayList<>(count);
    for (int from = 0; from < whole.length; from += length) {
      byte[] part = Arrays.copyOfRange(whole, from, Math.min(whole.length, from + length));
      pieces.add(piece(source, why, pieces.size() + 1, count, part));
    }
    return pieces;
  }

  private static byte[] piece(String source, String reason, int number, int count, byte[] part) {
    return bytes(
        Json.object(
            "source", source,
            "reason", reason,
            "piece", number,
            "pieces", count,
            "base64", Base64.getEncoder().encodeToString(part)));
  }

  private static byte[] bytes(Json json) {
    return json.toString().getBytes(UTF_8);
  }
}
