/** The event, and the envelope in which it is delivered. */
@NullMarked
package dev.lull.rules.event;

import org.jspecify.annotations.NullMarked;
