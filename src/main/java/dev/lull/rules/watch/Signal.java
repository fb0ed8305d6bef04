package dev.lull.rules.watch;

import dev.lull.rules.event.Event;
import java.time.Duration;

/**
 * An event that concerns one key of a watch, with all that the watch's expressions gave.
 *
 * @param window the watch's window, as of this event
 * @param cancels whether the event ends the key's watch
 */
public record Signal(Watch watch, WatchKey key, Event event, Duration window, boolean cancels) {}
