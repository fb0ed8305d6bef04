/** The engine's assembly. It takes events in, holds them in windows and releases them. */
@NullMarked
package dev.lull.engine;

import org.jspecify.annotations.NullMarked;
