package dev.lull.support.kafka;

import dev.lull.support.text.InvalidInputException;
import org.jspecify.annotations.Nullable;

/**
 * Which records a topic takes. They are checked before they are sent, because a broker's refusal
 * comes too late: it fails a whole transaction, or leaves a list half written.
 *
 * @param maxBytes its {@code max.message.bytes}
 */
public record TopicLimits(String topic, int maxBytes, boolean compacted) {

  /** An upper bound on the headers of a batch with one record. */
  private static final int OVERHEAD = 128;

  private static final int USUAL_MAX_BYTES = 1_048_588;

  public static TopicLimits usual(String topic) {
    return new TopicLimits(topic, USUAL_MAX_BYTES, false);
  }

  /** The most bytes that a key and a value may have together. */
  public int maxContentBytes() {
    return maxBytes - OVERHEAD;
  }

  public void check(byte @Nullable [] key, byte[] value, int headerBytes) {
    int size = headerBytes + value.length + (key == null ? 0 : key.length);
    if (size > maxContentBytes()) {
      throw new InvalidInputException(
          "a record of %d bytes is too large for topic %s, whose max.message.bytes is %d"
              .formatted(size, topic, maxBytes));
    }
    if (key == null && compacted) {
      throw new InvalidInputException(
          "the event has no key, which the compacted topic " + topic + " needs");
    }
  }
}
