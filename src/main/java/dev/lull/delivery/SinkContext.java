package dev.lull.delivery;

import dev.lull.cluster.Node;
import dev.lull.concurrent.MemoryBudget;
import dev.lull.database.Database;
import dev.lull.history.EventLog;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.InstantSource;

/**
 * What running sinks work with.
 *
 * @param clock the database's, as near as this node can tell
 */
public record SinkContext(
    Database database,
    Node node,
    EventLog log,
    MemoryBudget budget,
    MeterRegistry registry,
    InstantSource clock,
    SinkThreads threads,
    EventReader reader) {

  public SinkContext(Database database, Node node, EventLog log, MeterRegistry registry) {
    this(
        database,
        node,
        log,
        MemoryBudget.process(),
        registry,
        node::now,
        new SharedThreads(),
        new EventReader(database, log));
  }
}
