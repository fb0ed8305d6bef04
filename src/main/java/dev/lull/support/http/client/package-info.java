/** Requests that Lull makes: their templates, and the one client that sends them. */
@NullMarked
package dev.lull.support.http.client;

import org.jspecify.annotations.NullMarked;
