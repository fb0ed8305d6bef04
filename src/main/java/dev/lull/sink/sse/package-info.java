/** Streams events to whoever is connected. */
@NullMarked
package dev.lull.sink.sse;

import org.jspecify.annotations.NullMarked;
