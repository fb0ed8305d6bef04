package dev.lull.source.fetch;

import dev.lull.engine.Pipeline;
import dev.lull.engine.cluster.Node;
import dev.lull.support.database.Database;

/** What all sources that fetch on a node work with. */
record FetchContext(Database database, Node node, Pipeline pipeline) {}
