/** Background loops and their threads, backoff, fair queues, and the memory budget. */
@NullMarked
package dev.lull.support.concurrent;

import org.jspecify.annotations.NullMarked;
