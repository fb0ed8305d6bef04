/**
 * What a sink owes, in the database.
 *
 * <p>A {@code Backlog} follows the event log in rounds of one trip, whose SQL is in {@code
 * DeliveryQueue}. A lane is the events that must stay in order. Only its first has a due time, so a
 * stuck entity costs the others nothing. Retention and erasure use {@code DeliveryRecords}.
 */
@NullMarked
package dev.lull.sink.delivery.queue;

import org.jspecify.annotations.NullMarked;
