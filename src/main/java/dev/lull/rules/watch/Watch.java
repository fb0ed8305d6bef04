package dev.lull.rules.watch;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.event.Event;
import dev.lull.rules.time.WindowLength;
import dev.lull.support.config.Definition;
import dev.lull.support.expression.Expression;
import dev.lull.support.expression.Template;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Patterns;
import dev.lull.support.text.Text;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One of a source's watches.
 *
 * @param key null for {@code key: ""}, which makes one key of all events
 * @param window zero if it comes from the event
 * @param expect the keys that are watched even if they never report
 */
public record Watch(
    String source,
    String name,
    WatchKind kind,
    Patterns match,
    @Nullable Expression when,
    @Nullable Expression key,
    Duration window,
    @Nullable Template windowFromEvent,
    @Nullable Patterns cancelOn,
    @Nullable Expression cancelWhen,
    String releaseAs,
    @Nullable String resolveAs,
    @Nullable Duration repeat,
    @Nullable Duration forgetAfter,
    Set<String> expect,
    Definition definition) {

  /**
   * What an event means to this watch, if anything. It needs no state. A watch never rejects an
   * event, so where it cannot judge one it only gives {@code notes} a hint for the sender.
   */
  public Optional<Signal> signal(Event event, Consumer<String> notes) {
    try {
      boolean matches = match.matches(event.type());
      boolean cancels =
          (cancelOn != null && cancelOn.matches(event.type()))
              || (matches && cancelWhen != null && cancelWhen.holds(event));
      if (!cancels && !(matches && (when == null || when.holds(event)))) {
        return Optional.empty();
      }
      WatchKey watched = keyFor(key == null ? "" : event.keyBy(key));
      boolean fixed = cancels || windowFromEvent == null;
      Duration length = fixed ? window : WindowLength.of(requireNonNull(windowFromEvent), event);
      return Optional.of(new Signal(this, watched, event, length, cancels));
    } catch (InvalidInputException e) {
      notes.accept("watch \"%s\" passed over an event: %s".formatted(name, e.getMessage()));
      return Optional.empty();
    }
  }

  public WatchKey keyFor(String text) {
    return WatchKey.of(source, name, text);
  }

  /** The state with which each key of {@link #expect} starts, when it first stands in the file. */
  public WatchState expectedFrom(Instant now) {
    return WatchState.NEW.with(((WatchKind.Silence) kind).timerFrom(now, window));
  }

  /** The types of the events that the watch releases. */
  public List<String> releasedTypes() {
    return resolveAs == null ? List.of(releaseAs) : List.of(releaseAs, resolveAs);
  }

  /** A summary, such as "threshold 5 in 1m, as login.attack". */
  public String describe() {
    String length =
        windowFromEvent == null ? Times.format(window) : definition.maskedText("window");
    return Text.word(kind.cause())
        + " "
        + (kind instanceof WatchKind.Threshold threshold ? threshold.count() + " in " : "")
        + length
        + (kind instanceof WatchKind.Silence silence && silence.schedule() != null
            ? ", due " + silence.schedule()
            : "")
        + (repeat == null ? "" : ", repeat " + Times.format(repeat))
        + ", as "
        + releaseAs;
  }

  /** Whether a key is dropped as it fires, because nothing more could be released for it. */
  boolean endsOnFiring() {
    return kind instanceof WatchKind.Timeout && resolveAs == null && repeat == null;
  }
}
