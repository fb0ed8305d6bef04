package dev.lull.event;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An event as a source decoded it.
 *
 * @param dedupeId what makes a later event its duplicate; null if it came without an id
 */
public record Incoming(Event event, @Nullable UUID dedupeId) {}
