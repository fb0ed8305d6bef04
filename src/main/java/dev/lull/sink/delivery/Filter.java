package dev.lull.sink.delivery;

import dev.lull.rules.event.Envelope;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.config.Setting;
import dev.lull.support.expression.Expression;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Patterns;
import dev.lull.support.text.Secrets;
import dev.lull.support.text.Spelling;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Which events a sink takes. Two filters are equal if they are written alike. */
public final class Filter {

  private static final Kind<List<Setting>> NAMES = Kind.TEXT.unread().oneOrMore();

  private static final Key<List<String>> MATCH =
      Key.of(
              "match",
              Kind.TEXT.map(String::strip).oneOrMore(),
              "Patterns of the event types that the sink takes.")
          .orElse("'*'");
  private static final Key<List<Setting>> SOURCES =
      Key.of("sources", NAMES, "The sources whose events the sink takes. By default, all.");
  private static final Key<List<Setting>> RULES =
      Key.of("rules", NAMES, "The sink takes only what the rules of these names release.");
  private static final Key<Expression> WHEN =
      Key.of(
          "when",
          Kind.expression(Envelope.FIELDS),
          "A condition on the envelope, which must hold for the sink to take it.");

  public static final Keys KEYS = Keys.of(MATCH, SOURCES, RULES, WHEN);
  public static final Filter ALL =
      new Filter(List.of("*"), List.of(), List.of(), null, List.of(), 0);

  private final Patterns match;
  private final List<String> sources;
  private final List<String> rules;
  private final @Nullable Expression when;
  private final Json json;
  private final boolean takesSeveralSources;

  /** All that a filter looks at, apart from what its {@code when} reads. */
  public record Labels(String source, String type, @Nullable String rule) {
    public static Labels of(Envelope envelope) {
      return new Labels(envelope.source(), envelope.event().type(), envelope.rule());
    }
  }

  private Filter(
      List<String> globs,
      List<String> sources,
      List<String> rules,
      @Nullable Expression when,
      List<String> secrets,
      int configuredSources) {
    this.takesSeveralSources = (sources.isEmpty() ? configuredSources : sources.size()) > 1;
    this.match = new Patterns(globs);
    this.sources = sources;
    this.rules = rules;
    this.when = when;
    Json settings =
        Json.object(
            "match",
            globs,
            "sources",
            sources,
            "rules",
            rules,
            "when",
            when == null ? null : when.toString());
    // The secrets in the condition are stored with it, so that every node can mask them.
    Map<String, Object> members = new LinkedHashMap<>(settings.members());
    if (!secrets.isEmpty()) {
      members.put("secrets", secrets);
    }
    this.json = Json.of(members);
  }

  public static Filter read(Section section, Set<String> sources, Set<String> rules) {
    section.setting(MATCH).ifPresent(Kind.PATTERNS::read);
    return new Filter(
        section.require(MATCH),
        known(section.find(SOURCES), "source", sources),
        known(section.find(RULES), "rule", rules),
        section.find(WHEN).orElse(null),
        section.setting(WHEN).map(when -> when.definition().secrets()).orElse(List.of()),
        sources.size());
  }

  /** Reads what {@link #toJson} gave, perhaps on another node. */
  public static Filter of(Json json) {
    Function<String, List<String>> texts =
        name -> json.at(name).elements().map(Json::asText).toList();
    List<String> secrets = texts.apply("secrets");
    secrets.forEach(Secrets::add);
    return new Filter(
        texts.apply("match"),
        texts.apply("sources"),
        texts.apply("rules"),
        condition(json.at("when")),
        secrets,
        0);
  }

  /** The names of the sources that it takes. The list is empty if it takes all. */
  public List<String> sources() {
    return sources;
  }

  /** Whether it takes more than one of the sources in the file that it was read from. */
  public boolean takesSeveralSources() {
    return takesSeveralSources;
  }

  public Json toJson() {
    return json;
  }

  public boolean hasCondition() {
    return when != null;
  }

  public boolean mayTake(Labels labels) {
    return takesType(labels) && takesSource(labels) && takesRule(labels);
  }

  public boolean takesType(Labels labels) {
    return match.matches(labels.type);
  }

  /** Throws an InvalidInputException if {@code when} fails. */
  public boolean takes(Envelope envelope) {
    return mayTake(Labels.of(envelope)) && (when == null || when.holds(envelope));
  }

  /** Why it does not take an event, in plain words. */
  public Optional<String> objection(Envelope envelope) {
    Labels labels = Labels.of(envelope);
    if (!takesType(labels)) {
      return Optional.of("its type does not match " + match);
    }
    if (!takesSource(labels)) {
      return Optional.of("its source is not " + String.join(" or ", sources));
    }
    if (!takesRule(labels)) {
      return Optional.of("it was not released by the rule " + String.join(" or ", rules));
    }
    try {
      return takes(envelope)
          ? Optional.empty()
          : Optional.of("\"" + shownCondition() + "\" does not hold");
    } catch (InvalidInputException e) {
      return Optional.of("when: " + e.getMessage());
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Filter filter && json.equals(filter.json);
  }

  @Override
  public int hashCode() {
    return json.hashCode();
  }

  @Override
  public String toString() {
    return match
        + (sources.isEmpty() ? "" : " from " + String.join(", ", sources))
        + (rules.isEmpty() ? "" : " by rule " + String.join(", ", rules))
        + (when == null ? "" : " when " + shownCondition());
  }

  private String shownCondition() {
    return Secrets.mask(String.valueOf(when));
  }

  private boolean takesSource(Labels labels) {
    return sources.isEmpty() || sources.contains(labels.source);
  }

  private boolean takesRule(Labels labels) {
    return rules.isEmpty() || (labels.rule != null && rules.contains(labels.rule));
  }

  /**
   * A condition that only a newer node can parse is ignored, since taking too much loses nothing.
   */
  private static @Nullable Expression condition(Json source) {
    try {
      return source.isNull() ? null : new Expression(source.asText(), Envelope.FIELDS);
    } catch (InvalidInputException e) {
      return null;
    }
  }

  private static List<String> known(
      Optional<List<Setting>> written, String what, Set<String> known) {
    List<String> names = new ArrayList<>();
    for (Setting name : written.orElse(List.of())) {
      if (!known.contains(name.text())) {
        throw name.error(
            "there is no %s \"%s\"%s"
                .formatted(what, name.text(), Spelling.suggest(name.text(), known)));
      }
      names.add(name.text());
    }
    return names;
  }
}
