/** What one partition stores, and the format that it is stored in. */
@NullMarked
package dev.lull.stream.state;

import org.jspecify.annotations.NullMarked;
