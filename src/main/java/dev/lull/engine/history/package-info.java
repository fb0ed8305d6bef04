/** The SQL of released events, and of what became of each event. */
@NullMarked
package dev.lull.engine.history;

import org.jspecify.annotations.NullMarked;
