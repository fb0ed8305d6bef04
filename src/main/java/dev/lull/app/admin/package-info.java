/** The operator's interfaces: the admin API, the console and the metrics. */
@NullMarked
package dev.lull.app.admin;

import org.jspecify.annotations.NullMarked;
