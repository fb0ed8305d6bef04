/** JSON held as its own text, so that a payload comes out as it went in. */
@NullMarked
package dev.lull.json;

import org.jspecify.annotations.NullMarked;
