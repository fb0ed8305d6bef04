package dev.lull.app.server;

import dev.lull.rules.coalesce.Rule;
import dev.lull.sink.delivery.Filter;
import dev.lull.source.types.PatternCheck;
import dev.lull.source.types.Source;
import dev.lull.support.config.Setting;
import dev.lull.support.text.EventTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Refuses a part of a sink's filter that nothing from the configured sources could match. */
final class FilterCheck {

  private FilterCheck() {}

  static void check(Setting sink, Filter filter, List<Source> all) {
    List<Source> sources =
        all.stream()
            .filter(
                source -> filter.sources().isEmpty() || filter.sources().contains(source.name()))
            .toList();
    Map<String, Setting> written = sink.entries();
    Setting ruleNames = written.get("rules");
    List<Rule> rules = ruleNames == null ? List.of() : rules(ruleNames, sources, all);
    Setting match = written.get("match");
    if (match == null) {
      return;
    }
    PatternCheck.check(
        match,
        EventTypes.union(sources.stream().map(Source::eventTypes)),
        "of this sink's sources");
    if (!rules.isEmpty()) {
      PatternCheck.check(
          match,
          EventTypes.union(rules.stream().map(rule -> EventTypes.of(rule.match()))),
          "that this sink's rules take");
    }
  }

  /** The rules that the sink names, each of which must belong to one of its sources. */
  private static List<Rule> rules(Setting names, List<Source> sources, List<Source> all) {
    List<Rule> rules = new ArrayList<>();
    for (Setting name : names.list()) {
      List<Rule> reachable = named(name.text(), sources);
      if (reachable.isEmpty()) {
        throw name.error(
            "\"%s\" is a rule of %s, which is not among this sink's sources"
                .formatted(name.text(), named(name.text(), all).get(0).source()));
      }
      rules.addAll(reachable);
    }
    return rules;
  }

  private static List<Rule> named(String name, List<Source> sources) {
    return sources.stream()
        .flatMap(source -> source.rules().rules().stream())
        .filter(rule -> rule.name().equals(name))
        .toList();
  }
}
