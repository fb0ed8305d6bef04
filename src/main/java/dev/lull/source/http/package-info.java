/** Ingest over HTTP: reads a request, authenticates it, decodes it and answers. */
@NullMarked
package dev.lull.source.http;

import org.jspecify.annotations.NullMarked;
