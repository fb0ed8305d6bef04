package dev.lull.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lull.rules.event.Event;
import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads what an {@link StateEncoder} wrote, in the same order. */
final class StateDecoder {

  private final ByteBuffer in;
  private final int format;

  StateDecoder(byte[] bytes) {
    in = ByteBuffer.wrap(bytes);
    format = in.get();
    if (format < 1 || format > StateEncoder.VERSION) {
      throw new CannotRun(
          "the state has format %d, and this release of Lull reads formats up to %d; run the release that wrote it"
              .formatted(format, StateEncoder.VERSION));
    }
  }

  /** The format of this value. A state has values of each release that has written to it. */
  int format() {
    return format;
  }

  long number() {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = in.get();
      value |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }

  int smallNumber() {
    return Math.toIntExact(number());
  }

  boolean flag() {
    return number() != 0;
  }

  Instant instant() {
    return requireNonNull(instantOrNull());
  }

  @Nullable Instant instantOrNull() {
    long nanos = number();
    return nanos == 0 ? null : Instant.ofEpochSecond(number(), nanos - 1);
  }

  Duration duration() {
    return Duration.ofSeconds(number(), number());
  }

  @Nullable UUID uuidOrNull() {
    return flag() ? new UUID(in.getLong(), in.getLong()) : null;
  }

  String text() {
    return requireNonNull(textOrNull());
  }

  @Nullable String textOrNull() {
    String stored = utf8();
    return stored == null ? null : Text.restore(stored);
  }

  Json json() {
    return requireNonNull(jsonOrNull());
  }

  @Nullable Json jsonOrNull() {
    String text = utf8();
    return text == null ? null : Json.trusted(text);
  }

  Event event() {
    return new Event(text(), text(), textOrNull(), instantOrNull(), json(), json());
  }

  private @Nullable String utf8() {
    int length = smallNumber() - 1;
    if (length < 0) {
      return null;
    }
    String text = new String(in.array(), in.position(), length, UTF_8);
    in.position(in.position() + length);
    return text;
  }
}
