package dev.lull.support.text;

import static dev.lull.support.text.Patterns.NOT;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The event types that can occur in some place, such as a source. A pattern in the configuration is
 * checked against them, so that one which could never match is refused.
 *
 * @param alternatives a type can occur if any of these matches it
 */
public record EventTypes(List<Patterns> alternatives) {

  /** For a place whose types are not known. */
  public static final EventTypes ANY = of(Patterns.ALL);

  /** Each glob is a whole type, or a family such as {@code github.*}. */
  public static EventTypes of(String... globs) {
    return of(new Patterns(List.of(globs)));
  }

  public static EventTypes of(Patterns patterns) {
    return new EventTypes(List.of(patterns));
  }

  public static EventTypes union(Stream<EventTypes> all) {
    return new EventTypes(all.flatMap(types -> types.alternatives.stream()).toList());
  }

  /**
   * Refuses a glob that none of these types can match, and suggests the nearest that can.
   *
   * @param where completes "can match no event ...", as "of this source" does
   */
  public void check(String written, String where) {
    String sign = written.startsWith(NOT) ? NOT : "";
    String glob = written.substring(sign.length());
    if (!canMatch(glob)) {
      throw new InvalidInputException(
          "\"%s\" can match no event %s%s The types are %s"
              .formatted(
                  written,
                  where,
                  nearest(glob).map(near -> "; did you mean \"" + sign + near + "\"?").orElse("."),
                  String.join(", ", included().toList())));
    }
  }

  private boolean canMatch(String glob) {
    return Patterns.withAlias(glob).stream()
        .anyMatch(meant -> alternatives.stream().anyMatch(patterns -> patterns.overlaps(meant)));
  }

  private Stream<String> included() {
    return alternatives.stream()
        .flatMap(patterns -> patterns.globs().stream())
        .filter(glob -> !glob.startsWith(NOT))
        .distinct();
  }

  /** Mends a misspelling, a missing prefix, or a missing {@code .*} at the end. */
  private Optional<String> nearest(String wrong) {
    List<String> candidates =
        included()
            .map(known -> known.endsWith("*") ? withPrefix(known, wrong) : known)
            .map(candidate -> canMatch(candidate) ? candidate : candidate + ".*")
            .filter(this::canMatch)
            .toList();
    List<String> completions =
        candidates.stream().filter(candidate -> candidate.contains(wrong)).toList();
    return completions.size() == 1
        ? Optional.of(completions.get(0))
        : Spelling.nearest(wrong, candidates);
  }

  /** Puts a family's prefix before a glob, in place of a first word that resembles the prefix. */
  private static String withPrefix(String family, String glob) {
    String prefix = family.substring(0, family.length() - 1);
    String firstWord = glob.substring(0, glob.indexOf('.') + 1);
    return prefix
        + (Spelling.isNear(firstWord, prefix) ? glob.substring(firstWord.length()) : glob);
  }
}
