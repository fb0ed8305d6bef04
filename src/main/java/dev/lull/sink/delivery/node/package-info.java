/**
 * Runs a node's sinks. {@code LogFollower} wakes those that may take a new event, {@code
 * SinkRegistry} stores their filters, and {@code SinkPoller} notices what other nodes have changed.
 */
@NullMarked
package dev.lull.sink.delivery.node;

import org.jspecify.annotations.NullMarked;
