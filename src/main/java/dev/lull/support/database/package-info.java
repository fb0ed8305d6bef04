/** PostgreSQL: the embedded server, migrations, transactions, node liveness and retention. */
@NullMarked
package dev.lull.support.database;

import org.jspecify.annotations.NullMarked;
