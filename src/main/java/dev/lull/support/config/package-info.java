/** Reads YAML into checked values, with errors that name the file, the line and the fix. */
@NullMarked
package dev.lull.support.config;

import org.jspecify.annotations.NullMarked;
