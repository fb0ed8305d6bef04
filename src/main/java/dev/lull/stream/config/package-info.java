/** The configuration file as a stream reads it, and the error for what it cannot run with. */
@NullMarked
package dev.lull.stream.config;

import org.jspecify.annotations.NullMarked;
