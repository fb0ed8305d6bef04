/**
 * What a sink owes, in the database.
 *
 * <p>A {@code Backlog} follows the event log in rounds. Each round is one transaction, whose SQL is
 * in {@code DeliveryQueue}. The events that must stay in order form a lane. Only the first of them,
 * the lane's head, has a due time, so a stuck entity costs the others nothing. Retention and
 * erasure use {@code DeliveryRecords}.
 */
@NullMarked
package dev.lull.sink.delivery.queue;

import org.jspecify.annotations.NullMarked;
