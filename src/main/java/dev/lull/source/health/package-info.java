/** The source that releases Lull's own troubles. */
@NullMarked
package dev.lull.source.health;

import org.jspecify.annotations.NullMarked;
