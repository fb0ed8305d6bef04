package dev.lull.sink;

import dev.lull.database.Database;
import dev.lull.database.Node;
import io.micrometer.core.instrument.MeterRegistry;

/** What a running sink works with. */
public record SinkContext(Database database, Node node, MeterRegistry registry) {}
