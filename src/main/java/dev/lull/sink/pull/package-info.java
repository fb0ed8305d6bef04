/**
 * Hands events to workers that fetch and confirm them.
 *
 * <p>{@code PullReader} finds events, {@code PullBatches} hands them out, and {@code PullOutcomes}
 * records what became of them. A leased event is a retry in the sink's queue that falls due when
 * its lease ends. So it holds back its lane as any retry does, on every node and across restarts.
 */
@NullMarked
package dev.lull.sink.pull;

import org.jspecify.annotations.NullMarked;
