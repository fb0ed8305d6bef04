package dev.lull.app.admin;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.lull.engine.Pipeline;
import dev.lull.rules.coalesce.RuleReader;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.sink.delivery.Sink;
import dev.lull.sink.delivery.operator.Journeys;
import dev.lull.sink.delivery.operator.SinkStatuses;
import dev.lull.source.fetch.FetchStatus;
import dev.lull.source.types.Source;
import dev.lull.support.database.Sql;
import java.util.List;
import java.util.Map;

/**
 * This node's present configuration. A reload changes it, so callers must not cache the results.
 */
public interface Installation {

  static String version() {
    return requireNonNullElse(
        Installation.class.getPackage().getImplementationVersion(), "(development)");
  }

  List<Source> sources();

  List<Sink> sinks();

  RuleReader ruleReader();

  SinkStatuses sinkStatuses();

  Journeys journeys();

  /** The rules that this node's sources run by, which another node may have put in force. */
  default List<SourceRules> rulesInForce(Pipeline pipeline) {
    return sources().stream().map(source -> pipeline.inForce(source.name())).toList();
  }

  /** The status of each source that fetches, by name. */
  default Map<String, FetchStatus> fetchStatuses(Sql sql) {
    Map<String, FetchStatus> stored = FetchStatus.read(sql);
    return sources().stream()
        .filter(source -> source.fetching().isPresent())
        .collect(
            toMap(Source::name, source -> stored.getOrDefault(source.name(), FetchStatus.NEW)));
  }
}
