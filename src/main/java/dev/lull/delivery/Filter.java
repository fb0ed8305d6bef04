package dev.lull.delivery;

import dev.lull.config.Section;
import dev.lull.config.Setting;
import dev.lull.event.Envelope;
import dev.lull.expression.Expression;
import dev.lull.text.InvalidInputException;
import dev.lull.text.Patterns;
import dev.lull.text.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which events a sink takes.
 *
 * @param sources empty for all
 */
public record Filter(Patterns match, List<String> sources, @Nullable Expression when) {

  public static final Filter ALL = new Filter(Patterns.ALL, List.of(), null);

  public static Filter read(Section section, Set<String> known) {
    List<String> sources = new ArrayList<>();
    for (Setting source : section.find("sources").map(Setting::oneOrMore).orElse(List.of())) {
      if (!known.contains(source.text())) {
        throw source.error(
            "there is no source \""
                + source.text()
                + "\""
                + Spelling.suggest(source.text(), known));
      }
      sources.add(source.text());
    }
    return new Filter(
        section.find("match").map(Setting::patterns).orElse(Patterns.ALL),
        sources,
        section.find("when").map(when -> when.expression(Envelope.FIELDS)).orElse(null));
  }

  /** All that can be told without the payload. */
  boolean mayTake(String source, String type) {
    return match.matches(type) && (sources.isEmpty() || sources.contains(source));
  }

  /** Throws if {@code when} fails. */
  public boolean takes(Envelope envelope) {
    return mayTake(envelope.source(), envelope.event().type())
        && (when == null || when.holds(envelope));
  }

  /** False too if {@code when} fails, for callers that leave it to the follower to report that. */
  boolean surelyTakes(Envelope envelope) {
    try {
      return takes(envelope);
    } catch (InvalidInputException e) {
      return false;
    }
  }

  @Override
  public String toString() {
    return match
        + (sources.isEmpty() ? "" : " from " + String.join(", ", sources))
        + (when == null ? "" : " when " + when);
  }
}
