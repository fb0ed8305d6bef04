/** Reads the sinks of a configuration. Each kind has a package below this one. */
@NullMarked
package dev.lull.sink;

import org.jspecify.annotations.NullMarked;
