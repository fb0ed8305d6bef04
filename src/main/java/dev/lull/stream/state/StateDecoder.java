package dev.lull.stream.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lull.rules.event.Event;
import dev.lull.stream.config.CannotRun;
import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads what a {@link StateEncoder} wrote, in the same order. */
public final class StateDecoder {

  private final ByteBuffer in;
  private final int format;

  public StateDecoder(byte[] bytes) {
    in = ByteBuffer.wrap(bytes);
    format = in.get();
    if (format < 1 || format > StateEncoder.VERSION) {
      throw new CannotRun(
          "the state has format %d, and this release of Lull reads formats up to %d; run the release that wrote it"
              .formatted(format, StateEncoder.VERSION));
    }
  }

  /** The format of this value. A state has values of each release that has written to it. */
  public int format() {
    return format;
  }

  public long number() {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = in.get();
      value |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }

  public int smallNumber() {
    return Math.toIntExact(number());
  }

  public boolean flag() {
    return number() != 0;
  }

  public Instant instant() {
    return requireNonNull(instantOrNull());
  }

  public @Nullable Instant instantOrNull() {
    long nanos = number();
    return nanos == 0 ? null : Instant.ofEpochSecond(number(), nanos - 1);
  }

  public Duration duration() {
    return Duration.ofSeconds(number(), number());
  }

  public @Nullable UUID uuidOrNull() {
    return flag() ? new UUID(in.getLong(), in.getLong()) : null;
  }

  public String text() {
    return requireNonNull(textOrNull());
  }

  public @Nullable String textOrNull() {
    String stored = utf8();
    return stored == null ? null : Text.restore(stored);
  }

  public Json json() {
    return requireNonNull(jsonOrNull());
  }

  public @Nullable Json jsonOrNull() {
    String text = utf8();
    return text == null ? null : Json.trusted(text);
  }

  public Event event() {
    return new Event(text(), text(), textOrNull(), instantOrNull(), json(), json());
  }

  byte[] bytes() {
    byte[] bytes = new byte[smallNumber() - 1];
    in.get(bytes);
    return bytes;
  }

  private @Nullable String utf8() {
    int length = smallNumber() - 1;
    if (length < 0) {
      return null;
    }
    String text = new String(in.array(), in.arrayOffset() + in.position(), length, UTF_8);
    in.position(in.position() + length);
    return text;
  }
}
