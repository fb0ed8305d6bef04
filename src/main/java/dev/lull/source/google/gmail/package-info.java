/** A Gmail mailbox's history, as events. */
@NullMarked
package dev.lull.source.google.gmail;

import org.jspecify.annotations.NullMarked;
