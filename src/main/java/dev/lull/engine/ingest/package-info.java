/** Group commit: from an accepted request to its receipt. */
@NullMarked
package dev.lull.engine.ingest;

import org.jspecify.annotations.NullMarked;
