/** The SQL of open windows and remembered keys. */
@NullMarked
package dev.lull.engine.window;

import org.jspecify.annotations.NullMarked;
