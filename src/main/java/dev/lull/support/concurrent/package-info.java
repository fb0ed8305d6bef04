/** Background threads. */
@NullMarked
package dev.lull.support.concurrent;

import org.jspecify.annotations.NullMarked;
