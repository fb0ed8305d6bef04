package dev.lull.stream;

import static java.util.Objects.requireNonNull;

import dev.lull.coalesce.Contents;
import dev.lull.coalesce.KeyState;
import dev.lull.coalesce.Window;
import dev.lull.coalesce.WindowKey;
import dev.lull.event.Event;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** The row of one key of one rule. Its window is loaded with the held event but not the parts. */
final class StoredKey {

  static final long NEVER = -1;

  final Bytes id;
  KeyState state = KeyState.NEW;

  /** The settings of the window that is stored. It and what follows mean nothing without one. */
  RuleVersions.@Nullable Version version;

  /** Its entry in the deadlines, which may be earlier than the window's deadline. */
  long wakeAt = NEVER;

  /** Rises with each event, and settles which of two windows with one deadline closes first. */
  long order;

  int parts;

  /** The key as its rule gave it. */
  String text = "";

  /** The partition's total of outages when the row was written. */
  long downMillis;

  StoredKey(Bytes id) {
    this.id = id;
  }

  StoredKey(Bytes id, byte[] row, RuleVersions versions) {
    this(id);
    Decoder in = new Decoder(row);
    boolean open = in.flag();
    Instant forgetAt = in.instantOrNull();
    String value = in.textOrNull();
    Instant newest = in.instantOrNull();
    state = new KeyState(open ? readWindow(in, versions) : null, value, newest, forgetAt);
  }

  /** When a row may be deleted, read from its start alone. */
  static Instant expiry(byte[] row) {
    Decoder in = new Decoder(row);
    Instant forgetAt = in.flag() ? null : in.instantOrNull();
    return forgetAt == null ? Instant.MAX : forgetAt;
  }

  Window window() {
    return requireNonNull(state.window());
  }

  RuleVersions.Version version() {
    return requireNonNull(version);
  }

  Event held() {
    return requireNonNull(window().contents().held());
  }

  WindowKey windowKey() {
    ByteBuffer keyId = ByteBuffer.wrap(id.get()).position(id.get().length - 2 * Long.BYTES);
    return new WindowKey(
        new UUID(keyId.getLong(), keyId.getLong()), version().source, version().rule, text);
  }

  byte[] toBytes() {
    Window window = state.window();
    Event held = window == null ? null : window.contents().held();
    Encoder out = new Encoder(held == null ? 40 : 160 + held.size());
    out.flag(window != null).instant(state.forgetAt()).text(state.value()).instant(state.newest());
    if (window != null) {
      out.number(version().number).number(wakeAt).number(order).number(parts).number(downMillis);
      out.text(text)
          .instant(window.quietAt())
          .instant(window.capAt())
          .instant(window.flushAt())
          .instant(window.firstSeenAt())
          .instant(window.lastSeenAt())
          .instant(window.heldSince())
          .number(window.count())
          .number(window.size())
          .text(window.valueBefore())
          .event(requireNonNull(held));
    }
    return out.toBytes();
  }

  private Window readWindow(Decoder in, RuleVersions versions) {
    version = versions.numbered(in.smallNumber());
    wakeAt = in.number();
    order = in.number();
    parts = in.smallNumber();
    downMillis = in.number();
    text = in.text();
    return new Window(
        version.policy,
        in.instant(),
        in.instantOrNull(),
        in.instant(),
        in.instant(),
        in.instant(),
        in.instant(),
        in.number(),
        in.smallNumber(),
        in.textOrNull(),
        Contents.NONE.after(in.event(), List.of()));
  }
}
