/** The nodes that share a database: heartbeats, leases, and the configuration that each runs. */
@NullMarked
package dev.lull.engine.cluster;

import org.jspecify.annotations.NullMarked;
