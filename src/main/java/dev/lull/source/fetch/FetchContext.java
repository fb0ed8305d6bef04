package dev.lull.source.fetch;

import dev.lull.engine.cluster.Node;
import dev.lull.engine.ingest.Checkpoint;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.rules.event.Incoming;
import dev.lull.support.database.Database;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The parts of a node that its fetching sources use. */
record FetchContext(OwnRecords records, Node node, EventWriter writer) {

  Database database() {
    return records.database();
  }

  /** Commits events together with a checkpoint. */
  @FunctionalInterface
  interface EventWriter {
    CompletableFuture<?> submit(SourceRules rules, List<Incoming> events, Checkpoint checkpoint);
  }
}
