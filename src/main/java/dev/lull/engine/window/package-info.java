/** How open windows and remembered keys are read, cached and written. */
@NullMarked
package dev.lull.engine.window;

import org.jspecify.annotations.NullMarked;
