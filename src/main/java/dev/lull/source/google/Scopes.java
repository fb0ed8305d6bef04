package dev.lull.source.google;

import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Spelling;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;

/** OAuth scopes, and the short names that people write for them. */
public final class Scopes {

  private static final Map<String, List<String>> ALIASES =
      Map.of(
          "gmail", List.of("gmail"),
          "drive", List.of("drive"),
          "docs", List.of("drive"),
          "drive_metadata", List.of("drive.metadata"),
          "calendar", List.of("calendar"),
          "contacts", List.of("contacts"),
          "all", List.of("gmail", "drive", "calendar", "contacts"));

  private Scopes() {}

  /** Reads short names and URLs, between commas or spaces. */
  public static List<String> parse(String written) {
    List<String> scopes =
        Arrays.stream(written.split("[,\\s]+"))
            .filter(word -> !word.isEmpty())
            .flatMap(Scopes::expand)
            .distinct()
            .toList();
    if (scopes.isEmpty()) {
      throw new InvalidInputException("name at least one scope, such as drive, gmail or calendar");
    }
    return scopes;
  }

  static String readOnly(String api) {
    return "https://www.googleapis.com/auth/" + api + ".readonly";
  }

  private static Stream<String> expand(String word) {
    if (word.startsWith("https://")) {
      return Stream.of(word);
    }
    List<String> apis = ALIASES.get(word.toLowerCase(Locale.ROOT));
    if (apis == null) {
      throw new InvalidInputException(
          "unknown scope \""
              + word
              + "\""
              + Spelling.suggest(word, new TreeSet<>(ALIASES.keySet())));
    }
    return apis.stream().map(Scopes::readOnly);
  }
}
