/** The counts of what the rules did, the same for the gateway and the stream. */
@NullMarked
package dev.lull.engine.metrics;

import org.jspecify.annotations.NullMarked;
