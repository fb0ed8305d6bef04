/** A source that makes up its events. */
@NullMarked
package dev.lull.source.mock;

import org.jspecify.annotations.NullMarked;
