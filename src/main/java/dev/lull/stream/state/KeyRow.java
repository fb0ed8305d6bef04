package dev.lull.stream.state;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.coalesce.Contents;
import dev.lull.rules.coalesce.KeyHistory;
import dev.lull.rules.coalesce.KeyState;
import dev.lull.rules.coalesce.Summary;
import dev.lull.rules.coalesce.WaitingFor;
import dev.lull.rules.coalesce.Window;
import dev.lull.rules.coalesce.WindowKey;
import dev.lull.rules.coalesce.WindowTimer;
import dev.lull.rules.event.Event;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One key of one rule, and the encoding of its row. Of its parts it holds only the unsaved. */
public final class KeyRow {

  /** About how many bytes of heap a key's objects take, apart from their texts. */
  private static final int KEY_BYTES = 300;

  private static final int WINDOW_BYTES = 800;

  final KeyId id;
  KeyState state = KeyState.NEW;

  /** The open window's settings. Without a window it is null, and the fields below are unused. */
  RuleVersions.@Nullable Version version;

  /** The {@link #order} of the key's newest entry in the deadline index. Older ones are stale. */
  long scheduledOrder;

  /** Rises with each event, and settles which of two windows with one deadline closes first. */
  long order;

  /** How many parts have been written to rows of their own. */
  int parts;

  /** The window's size when its parts were last written. */
  int savedSize;

  /** The key as its rule gave it. */
  String text = "";

  /** The partition's total of outages that the window has been adjusted for. */
  long downMillis;

  boolean unsaved;
  long weight;

  KeyRow(KeyId id) {
    this.id = id;
  }

  KeyRow(KeyId id, byte[] row, RuleVersions versions) {
    this(id);
    StateDecoder in = new StateDecoder(row);
    boolean open = in.flag();
    Instant forgetAt = in.instantOrNull();
    String value = in.textOrNull();
    Instant newest = in.instantOrNull();
    KeyHistory history = KeyHistory.restore(in.format() < 2 ? null : in.textOrNull());
    state = new KeyState(open ? readWindow(in, versions) : null, value, newest, forgetAt, history);
    savedSize = open ? window().size() : 0;
  }

  static boolean isOpen(byte[] row) {
    return new StateDecoder(row).flag();
  }

  /** When a row may be deleted. Only its first fields are decoded. */
  static Instant expiry(byte[] row) {
    StateDecoder in = new StateDecoder(row);
    Instant forgetAt = in.flag() ? null : in.instantOrNull();
    return forgetAt == null ? Instant.MAX : forgetAt;
  }

  public KeyId id() {
    return id;
  }

  public KeyState state() {
    return state;
  }

  public Window window() {
    return requireNonNull(state.window());
  }

  RuleVersions.Version version() {
    return requireNonNull(version);
  }

  public Event held() {
    return requireNonNull(window().contents().held());
  }

  public WindowKey windowKey() {
    return new WindowKey(id.id(), version().source, version().rule, text);
  }

  /** When its window is to close. */
  DeadlineIndex.Deadline deadline() {
    return new DeadlineIndex.Deadline(DeadlineIndex.micros(window().flushAt()), order);
  }

  /** Estimates anew how many bytes of the heap it takes, and returns the difference. */
  long updateWeight() {
    long before = weight;
    weight =
        KEY_BYTES
            + (state.value() == null ? 0 : 2L * state.value().length())
            + state.history().bytes();
    Window window = state.window();
    if (window != null) {
      long unsavedParts = window.policy().keepsParts() ? window.size() - savedSize : 0;
      weight +=
          WINDOW_BYTES
              + 2L * (text.length() + held().size())
              + 3 * unsavedParts
              + 4L * window.summary().bytes();
    }
    return weight - before;
  }

  static byte[] toBytes(Contents.Part part) {
    StateEncoder out =
        new StateEncoder(256 + part.data().length()).json(part.data()).json(part.item());
    return out.instant(part.seenAt()).text(part.uniqueValue()).toBytes();
  }

  static Contents.Part part(byte[] row) {
    StateDecoder in = new StateDecoder(row);
    return new Contents.Part(in.json(), in.jsonOrNull(), in.instant(), in.textOrNull());
  }

  byte[] toBytes() {
    Window window = state.window();
    Event held = window == null ? null : window.contents().held();
    StateEncoder out = new StateEncoder(held == null ? 40 : 160 + held.size());
    out.flag(window != null).instant(state.forgetAt()).text(state.value()).instant(state.newest());
    out.text(state.history().stored());
    if (window != null) {
      out.number(version().number)
          .number(scheduledOrder)
          .number(order)
          .number(parts)
          .number(downMillis);
      out.text(text)
          .instant(window.timer().quietAt())
          .instant(window.timer().capAt())
          .instant(window.flushAt())
          .duration(window.timer().quietPeriod())
          .number(window.timer().restarts())
          .text(Objects.toString(window.timer().waitingFor(), null))
          .instant(window.firstSeenAt())
          .instant(window.lastSeenAt())
          .instant(window.heldSince())
          .number(window.count())
          .number(window.size())
          .text(window.valueBefore())
          .text(Objects.toString(window.zone(), null))
          .text(window.summary().stored())
          .event(requireNonNull(held));
    }
    return out.toBytes();
  }

  private Window readWindow(StateDecoder in, RuleVersions versions) {
    version = versions.numbered(in.smallNumber());
    scheduledOrder = in.number();
    order = in.number();
    parts = in.smallNumber();
    downMillis = in.number();
    text = in.text();
    return new Window(
        version.policy,
        new WindowTimer(
            in.instant(),
            in.instantOrNull(),
            in.instant(),
            in.format() < 2 ? version.policy.window() : in.duration(),
            in.format() < 2 ? 0 : in.smallNumber(),
            in.format() < 2 ? null : waitingFor(in.textOrNull())),
        in.instant(),
        in.instant(),
        in.instant(),
        in.number(),
        in.smallNumber(),
        in.textOrNull(),
        in.format() < 2 ? null : zone(in.textOrNull()),
        Summary.restore(in.format() < 2 ? null : in.textOrNull()),
        Contents.NONE.after(in.event(), List.of()));
  }

  private static @Nullable WaitingFor waitingFor(@Nullable String name) {
    return name == null ? null : WaitingFor.valueOf(name);
  }

  private static @Nullable ZoneId zone(@Nullable String id) {
    return id == null ? null : ZoneId.of(id);
  }
}
