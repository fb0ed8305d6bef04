package dev.lull.sink.delivery;

import dev.lull.engine.cluster.Node;
import dev.lull.engine.history.EventLog;
import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.database.Database;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.InstantSource;

/**
 * What running sinks work with.
 *
 * @param clock this node's estimate of the database's clock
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
        SinkThreads.real(),
        new EventReader(database, log));
  }
}
