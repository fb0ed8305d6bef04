package dev.lull.sink.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.lull.config.Setting;
import dev.lull.expression.Expression.Scope;
import dev.lull.expression.Template;
import dev.lull.expression.Vocabulary;
import dev.lull.json.Json;
import dev.lull.text.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A command with placeholders: a list that runs directly, or a string that runs in the shell. In a
 * string each placeholder becomes a variable, so the shell never parses an event's text as code.
 */
final class CommandLine {

  /** Under the 128 KB that Linux allows one argument, with room for the text around it. */
  private static final int MAX_BYTES = 120 << 10;

  private final List<Template> words;
  private final @Nullable String script;

  /** Arguments for a process, and a file that must last while it runs. */
  record Launch(List<String> arguments, @Nullable Path file) implements AutoCloseable {
    @Override
    public void close() throws IOException {
      if (file != null) {
        Files.deleteIfExists(file);
      }
    }
  }

  private CommandLine(List<Template> words, @Nullable String script) {
    this.words = words;
    this.script = script;
  }

  static CommandLine read(Setting setting, Vocabulary vocabulary) {
    List<Template> words =
        setting.oneOrMore().stream()
            .map(word -> word.blame(() -> new Template(word.shellText(), vocabulary)))
            .toList();
    if (words.get(0).literals().size() == 1 && words.get(0).literals().get(0).isBlank()) {
      throw setting.error("cannot be empty");
    }
    try {
      if (setting.isList()) {
        ShellWords.refuseCode(
            words.stream().map(word -> String.join(ShellWords.HOLE, word.literals())).toList());
      }
      return new CommandLine(
          words, setting.isList() ? null : ShellScript.withVariables(words.get(0).literals()));
    } catch (InvalidInputException e) {
      throw setting.error(String.valueOf(e.getMessage()));
    }
  }

  /** Why no process could be given this event's text, if that is so. */
  Optional<String> objection(Json root) {
    List<String> values =
        words.stream().flatMap(word -> word.values(Scope.of(root)).stream()).toList();
    if (values.stream().anyMatch(value -> value.indexOf(0) >= 0)) {
      return Optional.of(
          "a placeholder's text has a NUL, which no argument can hold; read the event from standard input");
    }
    long bytes = values.stream().mapToLong(value -> value.getBytes(UTF_8).length).sum();
    return bytes > MAX_BYTES
        ? Optional.of(
            "the placeholders make the command too long ("
                + bytes
                + " bytes); read the event from standard input")
        : Optional.empty();
  }

  Launch prepare(Json root) throws IOException {
    if (script != null) {
      StringBuilder assignments = new StringBuilder();
      List<String> values = words.get(0).values(Scope.of(root));
      for (int i = 0; i < values.size(); i++) {
        assignments
            .append(ShellScript.variable(i))
            .append('=')
            .append(quote(values.get(i)))
            .append("; ");
      }
      return inShell(assignments + script);
    }
    List<String> arguments = words.stream().map(word -> word.text(Scope.of(root))).toList();
    if (arguments.stream().flatMapToInt(String::chars).allMatch(c -> c < 128)) {
      return new Launch(arguments, null);
    }
    return inShell("exec " + arguments.stream().map(CommandLine::quote).collect(joining(" ")));
  }

  /**
   * Through an owner-only file, because Java encodes arguments in the locale's charset, and under a
   * service manager's bare locale would turn all but ASCII into question marks.
   */
  private static Launch inShell(String text) throws IOException {
    Path file = Files.createTempFile("lull", ".sh");
    Files.write(file, (text + "\n").getBytes(UTF_8));
    return new Launch(List.of("/bin/sh", file.toString()), file);
  }

  /** Between single quotes nothing is special but the quote itself. */
  private static String quote(String text) {
    return "'" + text.replace("'", "'\\''") + "'";
  }
}
