/** Runs the transactions that change windows or append events. */
@NullMarked
package dev.lull.engine.write;

import org.jspecify.annotations.NullMarked;
