/** The stream's topics and offsets, which are prepared before it starts. */
@NullMarked
package dev.lull.stream.topics;

import org.jspecify.annotations.NullMarked;
