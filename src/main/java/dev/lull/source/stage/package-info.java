/** Stages, which take what other sources release. */
@NullMarked
package dev.lull.source.stage;

import org.jspecify.annotations.NullMarked;
