/**
 * The work of one partition: moving events to their owners, folding them, and writing the results.
 */
@NullMarked
package dev.lull.stream.partition;

import org.jspecify.annotations.NullMarked;
