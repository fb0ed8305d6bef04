/** Queueing, order, retries and dead letters, written once and knowing no transport. */
@NullMarked
package dev.lull.delivery;

import org.jspecify.annotations.NullMarked;
