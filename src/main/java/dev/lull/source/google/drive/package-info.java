/** Google Drive's change logs, turned into events by comparing each file with its snapshot. */
@NullMarked
package dev.lull.source.google.drive;

import org.jspecify.annotations.NullMarked;
