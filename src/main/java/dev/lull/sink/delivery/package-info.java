/**
 * Queueing, order, retries and dead letters for all sinks. Nothing here knows a transport.
 *
 * <p>This package says what a sink is, and what it works with. A new way to send events implements
 * {@code Transport}, and needs nothing from the packages below: {@code queue} keeps what a sink
 * owes, {@code push} sends it, {@code operator} shows and steers it, and {@code node} runs a node's
 * sinks.
 */
@NullMarked
package dev.lull.sink.delivery;

import org.jspecify.annotations.NullMarked;
