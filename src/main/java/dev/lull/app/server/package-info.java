/** Puts the parts together into a running gateway. */
@NullMarked
package dev.lull.app.server;

import org.jspecify.annotations.NullMarked;
