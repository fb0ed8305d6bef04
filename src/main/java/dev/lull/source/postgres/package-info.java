/** Reads an application's PostgreSQL: the changes of its tables, or the rows of its outbox. */
@NullMarked
package dev.lull.source.postgres;

import org.jspecify.annotations.NullMarked;
