/**
 * Sends a sink's backlog through its transport.
 *
 * <p>{@code PushWorker} makes the rounds. {@code DueReader} and {@code RunLoader} read the first
 * events of lanes as runs, as far as {@code OutboxMemory} has room. The {@code Outbox} has the
 * {@code Sender} send them as {@code ReadyRuns}, {@code Slots} and {@code SinkHealth} allow, and
 * {@code Settlement} decides what each result means.
 */
@NullMarked
package dev.lull.sink.delivery.push;

import org.jspecify.annotations.NullMarked;
