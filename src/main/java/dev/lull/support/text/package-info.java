/** Text from outside: its characters, patterns, times and durations. */
@NullMarked
package dev.lull.support.text;

import org.jspecify.annotations.NullMarked;
