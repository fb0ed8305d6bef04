/** Hands events to a consumer that fetches and confirms them. */
@NullMarked
package dev.lull.sink.pull;

import org.jspecify.annotations.NullMarked;
