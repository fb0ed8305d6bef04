/** Google calendars, turned into events by comparing each entry with its snapshot. */
@NullMarked
package dev.lull.source.google.calendar;

import org.jspecify.annotations.NullMarked;
