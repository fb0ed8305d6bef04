/** What senders do: the keys that describe one, and the presets that are written in them. */
@NullMarked
package dev.lull.source.sender;

import org.jspecify.annotations.NullMarked;
