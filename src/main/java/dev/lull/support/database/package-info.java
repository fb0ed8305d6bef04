/**
 * PostgreSQL: the embedded server, migrations, transactions, and noticing restores and failovers.
 */
@NullMarked
package dev.lull.support.database;

import org.jspecify.annotations.NullMarked;
