/** Deletes what is old, and erases entities. Other parts of Lull join in as a {@code DataOwner}. */
@NullMarked
package dev.lull.engine.retention;

import org.jspecify.annotations.NullMarked;
