package dev.lull.support.config;

import dev.lull.support.text.Text;
import java.util.List;
import java.util.Optional;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/**
 * Says where a YAML mistake is and how to mend it. The parser says where it gave up, which is often
 * lines later, in terms of its grammar, and quotes the line, which may hold a secret.
 */
final class YamlMistake {

  private static final String QUOTE_IT = "put the whole value in double quotes";
  private static final String NEEDS_COLON =
      "expected \"key: value\", with a colon and then a space";
  private static final String OPEN_QUOTE = "a quote is opened here and not closed";

  private final ConfigFile file;
  private final List<String> lines;

  YamlMistake(ConfigFile file) {
    this.file = file;
    this.lines = file.text().lines().toList();
  }

  ConfigException explain(YamlEngineException failure) {
    if (failure instanceof MarkedYamlEngineException marked) {
      int line = Math.min(Yaml.line(marked.getProblemMark()), lines.size());
      int began = marked.getContextMark().isEmpty() ? line : Yaml.line(marked.getContextMark());
      int column = marked.getProblemMark().map(Mark::getColumn).orElse(0);
      return strayCharacter(line)
          .or(() -> openQuoteBefore(line))
          .orElseGet(
              () -> explain(marked.getContext() + ": " + marked.getProblem(), began, line, column));
    }
    if (failure instanceof ReaderException reader) {
      int at = Math.max(0, file.text().indexOf(reader.getCodePoint()));
      return at(
          (int) file.text().substring(0, at + 1).lines().count(),
          "remove the invisible character U+%04X".formatted(reader.getCodePoint()));
    }
    return at(1, "check the quotes, brackets and indentation");
  }

  ConfigException badEscape(int line) {
    return at(line, "in double quotes a \\ starts an escape; write \\\\, or use single quotes");
  }

  /** {@code began} is where the thing starts that the parser was reading. */
  private ConfigException explain(String problem, int began, int line, int column) {
    String written = line(line);
    String before = written.substring(0, Math.min(column, written.length()));
    if (written.startsWith("```")) {
      return at(line, "remove the ``` lines, which belong to the page that this was copied from");
    }
    if (problem.contains("alias")) {
      return at(line, "a value that starts with * needs quotes, as in \"*.updated\"");
    }
    if (problem.contains("escape")) {
      return badEscape(line);
    }
    if (problem.contains("quoted scalar")) {
      return at(began, OPEN_QUOTE);
    }
    if (problem.contains("single document") || written.startsWith("---")) {
      return at(line, "--- starts a second document; remove it");
    }
    if (problem.contains("simple key")) {
      return at(began, NEEDS_COLON);
    }
    if (problem.contains("flow")) {
      return inBrackets(problem, began, line, before);
    }
    if (problem.contains("mapping values")) {
      return before.contains(": ")
          ? at(line, "a value with \": \" in it needs quotes; " + QUOTE_IT)
          : keyAfterText(line);
    }
    if (problem.contains("sequence entries")) {
      return at(line, "start the list on a line of its own, or " + QUOTE_IT);
    }
    if (before.isBlank() && !problem.contains("cannot start")) {
      return at(
          line,
          "this line does not line up with those above; keys of one group, and the dashes of one list, start in the same column");
    }
    return at(
        line,
        problem.contains("block end")
            ? "there is more after a closing quote or bracket; " + QUOTE_IT
            : "the value starts with a sign that YAML gives a meaning; " + QUOTE_IT);
  }

  private ConfigException inBrackets(String problem, int began, int line, String before) {
    if (before.endsWith("$") || before.endsWith("#")) {
      return at(line, "inside { } or [ ], a value with braces needs quotes; " + QUOTE_IT);
    }
    if (problem.contains("flow node")) {
      return at(line, "inside { } or [ ], a value or the closing bracket is missing");
    }
    String bracket = problem.contains("mapping") ? "{" : "[";
    return began == line && !problem.contains("stream end")
        ? at(
            line,
            "a comma or a closing bracket is missing, or a value with , : [ or { in it needs quotes")
        : at(
            began,
            "the " + bracket + " on this line is not closed, or a comma is missing after it");
  }

  /** Explains a key that the parser read as a continuation of the value above it. */
  private ConfigException keyAfterText(int line) {
    int above = line - 1;
    while (above > 1 && (line(above).isBlank() || line(above).strip().startsWith("#"))) {
      above--;
    }
    return line(above).contains(": ")
        ? at(line, "this line is indented too far; line it up with the key on line " + above)
        : at(Math.max(1, above), NEEDS_COLON);
  }

  private Optional<ConfigException> strayCharacter(int line) {
    for (int number : new int[] {line, line - 1}) {
      if (line(number).contains("\u00a0")) {
        return Optional.of(at(number, Text.NO_BREAK_SPACE));
      }
    }
    return line(line).matches(" *+\t.*")
        ? Optional.of(at(line, "indent with spaces, not tabs"))
        : Optional.empty();
  }

  /** A quote that was left open ends at the next one, and the parser fails only there. */
  private Optional<ConfigException> openQuoteBefore(int line) {
    for (String quote : List.of("\"", "'")) {
      int above = line - 1;
      while (above > 0 && !line(above).contains(quote)) {
        above--;
      }
      String written = line(above).replace("\\\"", "");
      boolean unpaired = written.chars().filter(c -> c == quote.charAt(0)).count() % 2 == 1;
      if (unpaired
          && line(line).contains(quote)
          && !written.strip().startsWith("#")
          && written.matches(".*[-:,\\[] ?" + quote + "[^" + quote + "]*+")) {
        return Optional.of(at(above, OPEN_QUOTE));
      }
    }
    return Optional.empty();
  }

  private String line(int number) {
    return number < 1 || number > lines.size() ? "" : lines.get(number - 1);
  }

  private ConfigException at(int line, String advice) {
    return file.error(line, "not valid YAML: " + advice);
  }
}
