/** From an accepted request to a released event: group commit, open windows and the promoter. */
@NullMarked
package dev.lull.engine.ingest;

import org.jspecify.annotations.NullMarked;
