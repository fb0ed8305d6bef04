package dev.lull.admin;

import static java.util.Objects.requireNonNullElse;

import dev.lull.coalesce.RuleReader;
import dev.lull.delivery.Journeys;
import dev.lull.delivery.SinkStatuses;
import dev.lull.source.types.Source;
import java.util.List;

/** What this node was configured with, as far as operators may see it. */
public record Installation(
    List<Source> sources, RuleReader ruleReader, SinkStatuses sinkStatuses, Journeys journeys) {

  public static String version() {
    return requireNonNullElse(
        Installation.class.getPackage().getImplementationVersion(), "(development)");
  }
}
