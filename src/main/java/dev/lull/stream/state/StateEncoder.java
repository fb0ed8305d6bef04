package dev.lull.stream.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.rules.event.Event;
import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Writes a value of the state or of the repartition topic, which {@link StateDecoder} reads. Each
 * begins with the version of its format. A release that changes any of them raises the version and
 * goes on reading the earlier ones, since they stay in users' topics.
 */
public final class StateEncoder {

  static final byte VERSION = 2;

  private ByteBuffer out;

  public StateEncoder(int expectedSize) {
    out = ByteBuffer.allocate(expectedSize + 1).put(VERSION);
  }

  /** Writes a varint, so that small numbers are short. */
  public StateEncoder number(long value) {
    reserve(10);
    long rest = value;
    for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
      out.put((byte) (rest | 0x80));
    }
    out.put((byte) rest);
    return this;
  }

  public StateEncoder flag(boolean value) {
    return number(value ? 1 : 0);
  }

  public StateEncoder instant(@Nullable Instant value) {
    return value == null ? number(0) : number(value.getNano() + 1L).number(value.getEpochSecond());
  }

  public StateEncoder duration(Duration value) {
    return number(value.getSeconds()).number(value.getNano());
  }

  public StateEncoder uuid(@Nullable UUID value) {
    flag(value != null);
    if (value != null) {
      reserve(16);
      out.putLong(value.getMostSignificantBits()).putLong(value.getLeastSignificantBits());
    }
    return this;
  }

  public StateEncoder text(@Nullable String value) {
    return utf8(value == null ? null : Text.storable(value));
  }

  public StateEncoder json(@Nullable Json value) {
    return utf8(value == null ? null : value.toString());
  }

  public StateEncoder event(Event event) {
    return text(event.id())
        .text(event.type())
        .text(event.entityId())
        .instant(event.occurredAt())
        .json(event.data())
        .json(event.meta());
  }

  public byte[] toBytes() {
    return Arrays.copyOf(out.array(), out.position());
  }

  private StateEncoder utf8(@Nullable String value) {
    return value == null ? number(0) : bytes(value.getBytes(UTF_8));
  }

  StateEncoder bytes(byte[] bytes) {
    number(bytes.length + 1L).reserve(bytes.length);
    out.put(bytes);
    return this;
  }

  private void reserve(int more) {
    if (out.remaining() < more) {
      out = ByteBuffer.allocate(2 * out.capacity() + more).put(out.flip());
    }
  }
}
