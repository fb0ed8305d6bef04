/** Removes what is old, and what must be forgotten. */
@NullMarked
package dev.lull.retention;

import org.jspecify.annotations.NullMarked;
