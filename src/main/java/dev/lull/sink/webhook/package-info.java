/** Sends events to an HTTP API. */
@NullMarked
package dev.lull.sink.webhook;

import org.jspecify.annotations.NullMarked;
