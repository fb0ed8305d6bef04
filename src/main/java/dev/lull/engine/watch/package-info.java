/** The table of watched keys, as operators, history and erasure see it. */
@NullMarked
package dev.lull.engine.watch;

import org.jspecify.annotations.NullMarked;
