package dev.lull.admin;

import static java.util.Objects.requireNonNullElse;

import dev.lull.coalesce.RuleReader;
import dev.lull.delivery.Journeys;
import dev.lull.delivery.SinkStatuses;
import dev.lull.source.types.Source;
import java.util.List;

/** What this node is configured with now. A reload changes the answers, so none is to be kept. */
public interface Installation {

  static String version() {
    return requireNonNullElse(
        Installation.class.getPackage().getImplementationVersion(), "(development)");
  }

  List<Source> sources();

  RuleReader ruleReader();

  SinkStatuses sinkStatuses();

  Journeys journeys();
}
