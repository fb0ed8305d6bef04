package dev.lull.support.expression;

import dev.lull.support.text.InvalidInputException;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Refuses {@code {{data.name}}}, which is how other tools write a placeholder. Lull would send it
 * as text, or read it as a list in a list. Braces around anything but a known name are left alone,
 * since they may be meant for the receiver's own templates.
 */
final class DoubleBraces {

  /** A path, with perhaps a filter after a bar. The groups are the path and its first name. */
  private static final Pattern PLACEHOLDER =
      Pattern.compile(
          "\\{\\{\\s*+(?:root\\.|\\$)?((\\w++)(?:[.\\[][^{},:|\\s]*+)?)\\s*+(?:\\|[^{}]*+)?}}");

  private static final Pattern QUOTED = Pattern.compile("'[^']*+'|\"[^\"]*+\"");

  private DoubleBraces() {}

  /** Quoted text is not checked, so that there is a way to write the braces themselves. */
  static void refuseInExpression(String source, Vocabulary vocabulary) {
    if (find(QUOTED.matcher(source).replaceAll("''"), vocabulary).isPresent()) {
      refuse(source, vocabulary, "%s");
    }
  }

  static void refuseInTemplate(String literal, Vocabulary vocabulary) {
    refuse(literal, vocabulary, vocabulary.isList() ? "#{root[0].%s}" : "#{%s}");
  }

  private static void refuse(String text, Vocabulary vocabulary, String spelling) {
    find(text, vocabulary)
        .ifPresent(
            found -> {
              throw new InvalidInputException(
                  "Lull does not fill in %s; write %s"
                      .formatted(found.group(), spelling.formatted(found.group(1))));
            });
  }

  private static Optional<MatchResult> find(String text, Vocabulary vocabulary) {
    return PLACEHOLDER
        .matcher(text)
        .results()
        .filter(found -> vocabulary.names.contains(found.group(2)))
        .findFirst();
  }
}
