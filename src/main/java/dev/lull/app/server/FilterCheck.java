package dev.lull.app.server;

import dev.lull.sink.delivery.Filter;
import dev.lull.source.types.PatternCheck;
import dev.lull.source.types.Source;
import dev.lull.support.config.Setting;
import dev.lull.support.text.EventTypes;
import dev.lull.support.text.Patterns;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Refuses a part of a sink's filter that nothing from the configured sources could match. */
final class FilterCheck {

  /** A rule or a watch, and the types of the events that it can release. */
  private record Releaser(String source, String name, EventTypes types) {}

  private FilterCheck() {}

  static void check(Setting sink, Filter filter, List<Source> all) {
    List<Source> sources =
        all.stream()
            .filter(
                source -> filter.sources().isEmpty() || filter.sources().contains(source.name()))
            .toList();
    Map<String, Setting> written = sink.entries();
    Setting ruleNames = written.get("rules");
    List<Releaser> rules = ruleNames == null ? List.of() : rules(ruleNames, sources, all);
    Setting match = written.get("match");
    if (match == null) {
      return;
    }
    PatternCheck.check(
        match,
        EventTypes.union(
            Stream.concat(
                sources.stream().map(Source::eventTypes),
                sources.stream().flatMap(FilterCheck::watches).map(Releaser::types))),
        "of this sink's sources");
    if (!rules.isEmpty()) {
      PatternCheck.check(
          match,
          EventTypes.union(rules.stream().map(Releaser::types)),
          "that this sink's rules take");
    }
  }

  /** The rules and watches that the sink names, each of which must belong to one of its sources. */
  private static List<Releaser> rules(Setting names, List<Source> sources, List<Source> all) {
    List<Releaser> rules = new ArrayList<>();
    for (Setting name : names.list()) {
      List<Releaser> reachable = named(name.text(), sources);
      if (reachable.isEmpty()) {
        throw name.error(
            "\"%s\" is a rule of %s, which is not among this sink's sources"
                .formatted(name.text(), named(name.text(), all).get(0).source()));
      }
      rules.addAll(reachable);
    }
    return rules;
  }

  private static List<Releaser> named(String name, List<Source> sources) {
    return sources.stream()
        .flatMap(source -> Stream.concat(rules(source), watches(source)))
        .filter(rule -> rule.name().equals(name))
        .toList();
  }

  private static Stream<Releaser> rules(Source source) {
    return source.rules().rules().stream()
        .map(rule -> new Releaser(source.name(), rule.name(), EventTypes.of(rule.match())));
  }

  private static Stream<Releaser> watches(Source source) {
    return source.rules().watches().stream()
        .map(
            watch ->
                new Releaser(
                    source.name(),
                    watch.name(),
                    EventTypes.of(new Patterns(watch.releasedTypes()))));
  }
}
