/**
 * Sends a sink's backlog through its transport.
 *
 * <p>Only the {@code PushWorker} changes the queue. In each round it records results ({@code
 * Settlement}) and reads the lanes that are due ({@code DueReader}). It hands those to the {@code
 * Dispatcher}, which never waits for the database. Whenever the {@code PushStateMachine} and the
 * {@code ConcurrencyLimiter} allow, the dispatcher takes a {@code Shipment} from the {@code
 * ReadyLanes} and has the {@code Sender} load and send it.
 */
@NullMarked
package dev.lull.sink.delivery.push;

import org.jspecify.annotations.NullMarked;
