/** The window rules, as a pure function of a key's state, an event and the time. */
@NullMarked
package dev.lull.rules.coalesce;

import org.jspecify.annotations.NullMarked;
