/** Reads bytes as JSON, whether they hold JSON, a form, XML or text. */
@NullMarked
package dev.lull.source.body;

import org.jspecify.annotations.NullMarked;
