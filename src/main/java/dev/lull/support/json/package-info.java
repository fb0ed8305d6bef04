/** JSON held as its own text, so that a payload comes out as it went in. */
@NullMarked
package dev.lull.support.json;

import org.jspecify.annotations.NullMarked;
