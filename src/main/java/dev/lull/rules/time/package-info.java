/** The ways of measuring time that rules and watches share. */
@NullMarked
package dev.lull.rules.time;

import org.jspecify.annotations.NullMarked;
