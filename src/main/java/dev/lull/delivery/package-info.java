/**
 * Queueing, order, retries and dead letters, written once and knowing no transport.
 *
 * <p>{@code Sinks} runs a node's sinks. {@code LogWatch} wakes those that may take a new event, and
 * {@code SinkWatch} notices what other nodes have changed. A {@code Backlog} is a sink's queue: it
 * changes in rounds of one trip, whose SQL is in {@code DeliveryQueue}. A lane is the events that
 * must stay in order, and only its first has a due time, so a stuck entity costs the others
 * nothing.
 *
 * <p>In a pushing sink, {@code PushWorker} makes the rounds. {@code DueReader} and {@code
 * RunLoader} read the first events of lanes as runs. The {@code Outbox} hands them to the {@code
 * Transport} as {@code ReadyRuns} and {@code SinkHealth} allow, and {@code Settlement} decides what
 * each result means.
 *
 * <p>Operators see and steer it through {@code SinkStatuses}, {@code Journeys} and {@code
 * SinkControl}. Retention and erasure use {@code DeliveryRecords}.
 */
@NullMarked
package dev.lull.delivery;

import org.jspecify.annotations.NullMarked;
