/** Runs a program for events. */
@NullMarked
package dev.lull.sink.command;

import org.jspecify.annotations.NullMarked;
