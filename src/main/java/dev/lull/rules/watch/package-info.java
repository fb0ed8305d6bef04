/**
 * Watches, which notice what did not happen or happened too often. Like the rules, they read no
 * clock and no database. The gateway, {@code simulate} and the stream all call {@link
 * dev.lull.rules.watch.Watcher}.
 */
@NullMarked
package dev.lull.rules.watch;

import org.jspecify.annotations.NullMarked;
