package dev.lull.source.google;

import static java.util.Objects.requireNonNull;

import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.MeteredText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import org.springframework.web.util.HtmlUtils;

/** The {@code filters} setting: named tests of an item's texts, any of which drops the item. */
public final class Filters {

  private static final Pattern SPACES = Pattern.compile("\\s+", Pattern.UNICODE_CHARACTER_CLASS);
  private static final int MAX_READS = 100_000_000;
  private static final int ANY_CASE = Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE;

  private static final Key<Pattern> CONTAINS =
      Key.of(
          "contains",
          Kind.TEXT.map(text -> Pattern.compile(text, Pattern.LITERAL | ANY_CASE)),
          "Text to look for, in any case.");
  private static final Key<Pattern> REGEX =
      Key.of(
          "regex", Kind.TEXT.map(Filters::regex), "A regular expression to look for, in any case.");

  private Filters() {}

  /** Declares the setting for items with these fields. Its value tells whether to drop an item. */
  public static <T> Key<Predicate<T>> key(Map<String, Function<T, Stream<String>>> fields) {
    Key<String> in =
        Key.of("in", Kind.oneOf(new TreeSet<>(fields.keySet())), "The field to look in.")
            .required();
    Kind<Predicate<T>> filter =
        Kind.group(
            Keys.of(in, CONTAINS, REGEX),
            section -> read(section, requireNonNull(fields.get(section.require(in)))));
    return Key.of(
            "filters",
            filter.byName().list().map(Filters::any),
            "Named tests. An item that matches any of them is dropped.")
        .orElse("[]");
  }

  private static <T> Predicate<T> any(List<Map<String, Predicate<T>>> named) {
    List<Predicate<T>> filters = named.stream().flatMap(map -> map.values().stream()).toList();
    return item -> filters.stream().anyMatch(filter -> filter.test(item));
  }

  private static <T> Predicate<T> read(Section section, Function<T, Stream<String>> field) {
    List<Pattern> patterns = new ArrayList<>();
    for (Key<Pattern> key : List.of(CONTAINS, REGEX)) {
      // An empty pattern would drop everything.
      section
          .setting(key)
          .filter(setting -> !setting.json().asText().isEmpty())
          .ifPresent(setting -> patterns.add(section.require(key)));
    }
    section.rejectUnknownKeys();
    if (patterns.isEmpty()) {
      throw section.error("a filter needs \"contains\" or \"regex\"");
    }
    return item ->
        field
            .apply(item)
            .map(text -> SPACES.matcher(HtmlUtils.htmlUnescape(text)).replaceAll(" ").strip())
            .filter(text -> !text.isEmpty())
            .anyMatch(text -> patterns.stream().anyMatch(pattern -> finds(pattern, text)));
  }

  private static Pattern regex(String written) {
    try {
      // Inboxclaw's patterns are Python's, which names a group in its own way.
      return Pattern.compile(
          written.replaceAll("(?<!\\\\)\\(\\?P<\\w+>", "("),
          ANY_CASE | Pattern.UNICODE_CHARACTER_CLASS);
    } catch (PatternSyntaxException e) {
      throw new InvalidInputException("is not a regular expression: " + e.getDescription());
    }
  }

  /** Anybody can send mail or an invitation, so no text may keep a pattern busy for ever. */
  private static boolean finds(Pattern pattern, String text) {
    int[] reads = {0};
    Runnable count =
        () -> {
          if (++reads[0] > MAX_READS) {
            throw new InvalidInputException("the pattern takes too long");
          }
        };
    try {
      return pattern.matcher(new MeteredText(text, count)).find();
    } catch (InvalidInputException | StackOverflowError e) {
      return false;
    }
  }
}
