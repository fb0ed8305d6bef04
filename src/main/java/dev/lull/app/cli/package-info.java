/** The command line. Only {@code serve} starts Spring. */
@NullMarked
package dev.lull.app.cli;

import org.jspecify.annotations.NullMarked;
