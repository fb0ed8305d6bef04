/** Polls any HTTP API, and releases each item that it lists once. */
@NullMarked
package dev.lull.source.poll;

import org.jspecify.annotations.NullMarked;
