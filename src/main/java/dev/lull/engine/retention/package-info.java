/** Removes what is old, and what must be forgotten. */
@NullMarked
package dev.lull.engine.retention;

import org.jspecify.annotations.NullMarked;
