/** Reads the sources of a configuration, and knows every type. */
@NullMarked
package dev.lull.source.types;

import org.jspecify.annotations.NullMarked;
