package dev.lull.sink.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.lull.support.config.Kind;
import dev.lull.support.config.Setting;
import dev.lull.support.expression.Expression.Scope;
import dev.lull.support.expression.Template;
import dev.lull.support.expression.Vocabulary;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A command with placeholders: a list that runs directly, or a string that runs in the shell. In a
 * string each placeholder becomes a variable, so the shell never parses an event's text as code.
 */
final class CommandLine {

  /** Linux allows one argument 128 KB. This leaves some of that for the fixed text. */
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

  static Kind<CommandLine> kind(Vocabulary vocabulary) {
    return Kind.TEXT.oneOrMore().readBy(setting -> read(setting, vocabulary));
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
        Interpreters.refuseCode(
            words.stream()
                .map(word -> String.join(SafePositions.EVENT_TEXT, word.literals()))
                .toList(),
            false);
      }
      return new CommandLine(
          words, setting.isList() ? null : ShellScript.withVariables(words.get(0).literals()));
    } catch (InvalidInputException e) {
      throw setting.error(String.valueOf(e.getMessage()));
    }
  }

  /** The command as it would be typed into a shell. */
  String text(Json root) {
    List<List<String>> values = values(root);
    return script == null ? quoted(arguments(values)) : assignments(values.get(0)) + script;
  }

  Launch prepare(Json root) throws IOException {
    if (script != null) {
      return inShell(text(root));
    }
    List<String> arguments = arguments(values(root));
    boolean ascii = arguments.stream().flatMapToInt(String::chars).allMatch(c -> c < 128);
    return ascii ? new Launch(arguments, null) : inShell("exec " + quoted(arguments));
  }

  /** Evaluates each word's placeholders, and refuses text that no process can be given. */
  private List<List<String>> values(Json root) {
    Scope scope = Scope.of(root);
    List<List<String>> values = words.stream().map(word -> word.values(scope)).toList();
    List<String> all = values.stream().flatMap(List::stream).toList();
    if (all.stream().anyMatch(value -> value.indexOf(0) >= 0)) {
      throw new InvalidInputException(
          "a placeholder's text has a NUL, which no argument can hold; read the event from standard input");
    }
    long bytes = all.stream().mapToLong(value -> value.getBytes(UTF_8).length).sum();
    if (bytes > MAX_BYTES) {
      throw new InvalidInputException(
          "the placeholders make the command too long (%d bytes); read the event from standard input"
              .formatted(bytes));
    }
    return values;
  }

  private List<String> arguments(List<List<String>> values) {
    return IntStream.range(0, words.size())
        .mapToObj(i -> words.get(i).with(values.get(i)))
        .toList();
  }

  private static String assignments(List<String> values) {
    return IntStream.range(0, values.size())
        .mapToObj(i -> ShellScript.variable(i) + "=" + quote(values.get(i)) + "; ")
        .collect(joining());
  }

  private static String quoted(List<String> arguments) {
    return arguments.stream().map(CommandLine::quote).collect(joining(" "));
  }

  /**
   * Runs the text from a file that only this user can read. Java encodes arguments in the locale's
   * charset, which under a service manager often turns all but ASCII into question marks.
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
