/** Closes windows, at their deadlines or by hand. */
@NullMarked
package dev.lull.engine.promote;

import org.jspecify.annotations.NullMarked;
