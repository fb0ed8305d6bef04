package dev.lull.manual;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A Markdown file of the manual. */
record Page(Path path, String text) {

  private static final Pattern BLOCK = Pattern.compile("(?ms)^ *```(\\w*)\n(.*?)^ *```$");

  static Page read(Path path) {
    try {
      return new Page(path, Files.readString(path));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Page named(String name) {
    return all().stream()
        .filter(page -> page.path.endsWith(name + ".md"))
        .findFirst()
        .orElseThrow();
  }

  /** The pages under docs/. */
  static List<Page> all() {
    try (Stream<Path> files = Files.walk(Path.of("docs"))) {
      return files
          .filter(file -> file.toString().endsWith(".md"))
          .sorted()
          .map(Page::read)
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** What stands before the first section. */
  Page opening() {
    return new Page(path, text.split("\n## ", 2)[0]);
  }

  List<String> blocks(String language) {
    return BLOCK
        .matcher(text)
        .results()
        .filter(block -> block.group(1).equals(language))
        .map(block -> block.group(2))
        .toList();
  }

  Optional<String> firstBlock(String language) {
    return blocks(language).stream().findFirst();
  }

  /** The targets of its links and images, but for those on the web. */
  List<String> links() {
    return found("]\\((?!https?:)([^)]+)\\)", prose().replaceAll("`[^`]*`", "code"));
  }

  /** The names that GitHub gives its headings. */
  List<String> anchors() {
    return found("(?m)^#+ (.*)", prose()).stream()
        .map(title -> title.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  /** The cells of each row of some table, less its head. */
  static List<List<String>> rows(String table) {
    return table
        .lines()
        .skip(2)
        .map(row -> Arrays.stream(row.substring(1).split("\\|", -1)).map(String::strip).toList())
        .toList();
  }

  /** The first group of each match. */
  static List<String> found(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1)).toList();
  }

  @Override
  public String toString() {
    return path.toString();
  }

  private String prose() {
    return BLOCK.matcher(text).replaceAll("");
  }
}
