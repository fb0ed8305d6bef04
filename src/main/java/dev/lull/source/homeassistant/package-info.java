/** Follows entities through Home Assistant's WebSocket API. */
@NullMarked
package dev.lull.source.homeassistant;

import org.jspecify.annotations.NullMarked;
