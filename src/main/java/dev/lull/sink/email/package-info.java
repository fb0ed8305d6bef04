/** Sends each event as an email, over SMTP. */
@NullMarked
package dev.lull.sink.email;

import org.jspecify.annotations.NullMarked;
