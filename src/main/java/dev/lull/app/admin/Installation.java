package dev.lull.app.admin;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.lull.rules.coalesce.RuleReader;
import dev.lull.sink.delivery.operator.Journeys;
import dev.lull.sink.delivery.operator.SinkStatuses;
import dev.lull.source.fetch.FetchStatus;
import dev.lull.source.types.Source;
import dev.lull.support.database.Sql;
import java.util.List;
import java.util.Map;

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

  /** The status of each source that fetches, by name. */
  default Map<String, FetchStatus> fetchStatuses(Sql sql) {
    Map<String, FetchStatus> stored = FetchStatus.read(sql);
    return sources().stream()
        .filter(source -> source.fetching().isPresent())
        .collect(
            toMap(Source::name, source -> stored.getOrDefault(source.name(), FetchStatus.NEW)));
  }
}
