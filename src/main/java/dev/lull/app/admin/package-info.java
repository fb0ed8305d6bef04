/** What operators see and steer with: the admin API, the console and the metrics. */
@NullMarked
package dev.lull.app.admin;

import org.jspecify.annotations.NullMarked;
