/** The stream's meters. */
@NullMarked
package dev.lull.stream.metrics;

import org.jspecify.annotations.NullMarked;
