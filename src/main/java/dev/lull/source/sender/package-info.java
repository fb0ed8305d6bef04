/** The settings that describe a sender, such as its signature, and the presets that use them. */
@NullMarked
package dev.lull.source.sender;

import org.jspecify.annotations.NullMarked;
