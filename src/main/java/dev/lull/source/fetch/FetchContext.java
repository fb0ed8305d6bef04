package dev.lull.source.fetch;

import dev.lull.cluster.Node;
import dev.lull.database.Database;
import dev.lull.pipeline.Pipeline;

/** What all sources that fetch on a node work with. */
record FetchContext(Database database, Node node, Pipeline pipeline) {}
