package dev.lull.delivery;

import dev.lull.cluster.Node;
import dev.lull.database.Database;
import io.micrometer.core.instrument.MeterRegistry;

/** What a running sink works with. */
public record SinkContext(Database database, Node node, MeterRegistry registry) {}
